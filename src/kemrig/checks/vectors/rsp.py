"""Reads the .rsp files of NIST's known-answer procedure."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from kemrig.checks.vectors.values import FIELDS, Vector, VectorSet, record_text, sha256
from kemrig.core.errors import UsageError

SEED_BYTES = 48
_NAMES = ("seed", *FIELDS)


@dataclass
class _Record:
    count: int
    line: int
    values: dict[str, bytes] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


def damaged(path: Path, line: int, cause: str) -> UsageError:
    return UsageError(f"{path}, line {line}: {cause}", "mend the file, or fetch it again")


def is_of_a_kem(text: str) -> bool:
    """Hashes, ciphers and signatures have .rsp files too."""
    names = set(re.findall(r"(?m)^[ \t]*(\w+)[ \t]*=", text.lower()))
    return "pk" in names and "sm" not in names


def parse(path: Path, text: str) -> VectorSet:
    header = ""
    records: list[_Record] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("#"):
            if not records and not header:
                header = line.lstrip("#").strip()
        elif line:
            _add_line(path, number, line, records)
    if not records:
        raise UsageError(f"{path} holds no vectors", "name a .rsp file or ACVP's JSON")
    first = records[0]
    for record in records:
        _require_whole(path, record, first)
    return VectorSet(
        (path,),
        header,
        {name: len(first.values[name]) for name in FIELDS},
        tuple(Vector("exchange", f"count {record.count}", record.values) for record in records),
        first.lines,
        sha256(record_text(0, first.values)),
    )


def _add_line(path: Path, number: int, line: str, records: list[_Record]) -> None:
    name, equals, value = line.partition("=")
    name, value = name.strip().lower(), value.strip()
    if not equals or name not in ("count", *_NAMES):
        cause = f"{line[:20]!r} does not give count, seed, pk, sk, ct or ss as NAME = VALUE"
        raise damaged(path, number, cause)
    if name == "count":
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise damaged(path, number, f"the count {value[:20]!r} is not a number")
        records.append(_Record(int(value), number))
        return
    if not records or name in records[-1].values:
        raise damaged(path, number, f"this {name} has no count of its own before it")
    if not value:
        raise UsageError(
            f"{path}, line {number}: {name} is empty",
            "a .req file has no answers: name the .rsp file",
        )
    try:
        records[-1].values[name] = bytes.fromhex(value)
    except ValueError:
        raise damaged(path, number, f"{name} is not whole bytes of hexadecimal") from None
    records[-1].lines[name] = number


def _require_whole(path: Path, record: _Record, first: _Record) -> None:
    for name in _NAMES:
        if name not in record.values:
            last = max(record.lines.values(), default=record.line)
            raise damaged(path, last, f"count {record.count} ends with no {name}")
        size = len(record.values[name])
        if name == "seed" and size != SEED_BYTES:
            raise damaged(path, record.lines[name], f"seed has {size} bytes, not {SEED_BYTES}")
        if size != len(first.values[name]):
            there = f"{len(first.values[name])} on line {first.lines[name]}"
            raise damaged(path, record.lines[name], f"{name} has {size} bytes here, and {there}")
