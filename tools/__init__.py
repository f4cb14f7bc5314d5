"""Table generators and range proofs for the C code."""
