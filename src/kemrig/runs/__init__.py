"""Stored runs, their statistics, and comparisons between them."""
