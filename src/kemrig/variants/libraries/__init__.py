"""Compiled libraries, recognised by their symbols. The glue is in common/compat/libraries/."""
