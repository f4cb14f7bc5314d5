"""The Thumb-2 instruction set: from halfwords to classes of instruction, for any core."""
