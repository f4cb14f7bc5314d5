"""Follows every secret bit through a guest's registers, flags and memory."""
