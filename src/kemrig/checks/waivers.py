"""Failures that a user accepts, each for a stated reason."""

from collections.abc import Iterable, Mapping, Sequence

from kemrig.checks import CHECK_NAMES
from kemrig.checks.verdicts import CellResult
from kemrig.core.errors import UsageError, unknown_name
from kemrig.core.values import Variant

Waivers = Mapping[str, str]  # the reason for each check

_PREFIX = "WAIVE_"


def require_valid(waivers: Waivers, source: str = "") -> None:
    for check, reason in waivers.items():
        if check not in CHECK_NAMES:
            error = unknown_name("check", check, CHECK_NAMES)
            raise UsageError(f"{source}cannot waive it: {error.cause}", error.hint)
        if not isinstance(reason, str) or not reason.strip():
            raise UsageError(
                f"{source}the waiver of '{check}' gives no reason",
                f"say why, as in --waive '{check}=REASON' or {_PREFIX}{check} = REASON",
            )


def from_arguments(arguments: Iterable[str]) -> Waivers:
    """Each is CHECK=REASON."""
    waivers: dict[str, str] = {}
    for argument in arguments:
        check, _, reason = (part.strip() for part in argument.partition("="))
        if waivers.setdefault(check, reason) != reason:
            raise UsageError(f"'{check}' is waived twice", "give one reason")
    return waivers


def of_variant(variant: Variant) -> Waivers:
    """Those of its Makefile or config.mk. WAIVE_STACK_WIPE means WAIVE_stack-wipe."""
    waivers = {
        key.removeprefix(_PREFIX).lower().replace("_", "-"): reason.strip()
        for key, reason in variant.facts.items()
        if key.startswith(_PREFIX)
    }
    require_valid(waivers, f"{variant}: ")
    return waivers


def needless(given: Waivers, results: Sequence[CellResult]) -> list[str]:
    """A line for each waiver whose check passed wherever it applied."""
    scopes = [("", given, results)]
    for variant in dict.fromkeys(result.cell.variant for result in results):
        own = [result for result in results if result.cell.variant == variant]
        scopes.append((f" in {variant}", of_variant(variant), own))
    lines = []
    for place, waivers, covered in scopes:
        for check, reason in waivers.items():
            statuses = {v.status for result in covered for v in result.verdicts if v.check == check}
            if statuses - {"skip"} == {"pass"}:
                lines.append(f"the waiver of {check}{place} is no longer needed here: {reason}")
    return lines
