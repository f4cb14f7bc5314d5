"""The Cortex-A72: its decoder and its pipeline model."""
