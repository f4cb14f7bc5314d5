#!/usr/bin/env python3
"""`kemrig speed`, from a clone."""

from tools.launch import launch

if __name__ == "__main__":
    launch("speed")
