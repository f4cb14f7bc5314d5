"""Reads one field of an ACVP test. Each function raises ValueError for a test that is damaged."""

from collections.abc import Mapping
from typing import Any

from kemrig.checks.vectors.values import Test
from kemrig.primitives.primitive import Sizes


def sizes(test: Test, by_parameter_set: Mapping[str, Sizes]) -> Sizes:
    found = by_parameter_set.get(str(test.get("parameterSet")))
    if not found:
        raise ValueError(f"its parameterSet is not one of {', '.join(by_parameter_set)}")
    return found


def passed(test: Test) -> bool:
    verdict = _required(test, "testPassed")
    if not isinstance(verdict, bool):
        raise ValueError("testPassed is neither true nor false")
    return verdict


def content(test: Test, name: str, size: int | None) -> bytes:
    """With no `size`, of any length."""
    text = _required(test, name)
    try:
        found = bytes.fromhex(text)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is not whole bytes of hexadecimal") from None
    if size is not None and len(found) != size:
        raise ValueError(f"{name} has {len(found)} bytes, not {size}")
    return found


def _required(test: Test, name: str) -> Any:
    if name not in test:
        raise ValueError(f"it has no {name}")
    return test[name]
