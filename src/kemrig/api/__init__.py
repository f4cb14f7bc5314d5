"""Whole commands, with no printing. `kemrig` itself exports the public functions.

A command that runs variants has two forms. `run_speed` and its like take parsed values and return
all that happened, for the command line to print. `speed` and its like call them, return a frame
and raise what went wrong.
"""
