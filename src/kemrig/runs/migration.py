"""Reads a run of format version 1, which said only in words what gave no measurement."""

import re
from collections.abc import Iterator, Sequence

# The sentences of version 1. They are frozen: later wording does not belong here.
_VARIANT = r"(?P<scheme>[^/\s]+)/(?P<variant>[^\n]+?)"
_COMPILER = r"(?P<compiler>[^\n]+? -O[0-3sz](?: -flto)?)"
_PLATFORM = r"(?P<platform>[^\n]+?)"
_FAILURES = (
    rf"building {_VARIANT} with {_COMPILER} .*",
    rf"Make cannot read {_VARIANT}:\n.*",
    rf"{_VARIANT} on {_PLATFORM} with {_COMPILER}: (?P<reason>.*)",
)
_TOO_LARGE = rf"{_VARIANT} on {_PLATFORM}: with {_COMPILER}, (?P<reason>.*)"
_SKIPPED = rf"{_VARIANT} on {_PLATFORM}: (?P<reason>.*)"
_REPEATS_A_SKIP = r"'.*' was asked for, but wholly skipped"

Fields = dict[str, str]


def gaps(failures: Sequence[str], skips: Sequence[str], platforms: Sequence[str]) -> list[Fields]:
    """The fields of each gap. `platforms` are those of the run's measurements."""
    skipped = [_skip(sentence) for sentence in skips]
    named = [gap["platform"] for gap in skipped if "platform" in gap]
    used = list(dict.fromkeys([*platforms, *named]))
    return [gap for sentence in failures for gap in _failure(sentence, used)] + skipped


def _fields(pattern: str, sentence: str) -> Fields:
    match = re.fullmatch(pattern, sentence, re.DOTALL)
    return match.groupdict() if match else {}


def _skip(sentence: str) -> Fields:
    if fields := _fields(_TOO_LARGE, sentence):
        return {"status": "too large"} | fields
    return {"status": "skipped", "reason": sentence} | _fields(_SKIPPED, sentence)


def _failure(sentence: str, platforms: Sequence[str]) -> Iterator[Fields]:
    if re.fullmatch(_REPEATS_A_SKIP, sentence):
        return
    fields = next(filter(None, (_fields(pattern, sentence) for pattern in _FAILURES)), {})
    gap = {"status": "failed", "reason": sentence} | fields
    if "compiler" in gap and "platform" not in gap and platforms:
        # A failed build names no platform, and says nothing of one that the run did not use.
        yield from (gap | {"platform": platform} for platform in platforms)
    else:
        yield gap
