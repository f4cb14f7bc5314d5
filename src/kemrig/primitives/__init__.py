"""What a runner can call: a primitive's operations, and a variant's kernels."""
