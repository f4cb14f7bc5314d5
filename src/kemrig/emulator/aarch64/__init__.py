"""The A64 instruction set: from words to classes of micro-op, for any core."""
