"""Generators of the Cortex-M4 multipliers. Each multiplier's module opens with its rings."""

from tools.generate.m4 import good, mixed_radix_1530, mixed_radix_1620


def outputs() -> dict[str, str]:
    return good.outputs() | mixed_radix_1530.outputs() | mixed_radix_1620.outputs()
