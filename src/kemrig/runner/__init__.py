"""This end of the runner's protocol: jobs, calls and counters."""
