"""The Cortex-M4: its instructions and their costs."""
