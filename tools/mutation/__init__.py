"""Measures `kemrig test` by the share of small, random faults that it finds (docs/mutation.md)."""
