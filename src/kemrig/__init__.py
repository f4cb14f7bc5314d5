"""A harness that tests and benchmarks post-quantum KEMs."""
