"""Proves that the Neon multipliers never overflow. See docs/range-proofs.md."""
