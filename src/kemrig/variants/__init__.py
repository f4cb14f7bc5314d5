"""Finds implementations, ours and other people's, and starts new ones."""
