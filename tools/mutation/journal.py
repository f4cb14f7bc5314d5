"""Keeps each outcome as it comes, so that a measurement can be stopped and taken up again."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from tools.layout import ROOT
from tools.mutation.running import Outcome

_DECIDES_OUTCOMES = ("src/kemrig", "common", "crypto_kem", "families", "mk")


def _suite_digest() -> str:
    digest = hashlib.sha256()
    for folder in _DECIDES_OUTCOMES:
        for path in sorted((ROOT / folder).rglob("*")):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class Journal:
    """Outcomes from other sources of kemrig are forgotten; with `keep_kills`, only survivals."""

    def __init__(self, path: Path, keep_kills: bool) -> None:
        self._path, self._suite = path, _suite_digest()
        self.outcomes: dict[tuple[str, str], Outcome] = {}
        self.carried_over: set[tuple[str, str]] = set()
        path.touch()
        records = [json.loads(line) for line in path.read_text().splitlines()]
        latest = {(record["target"], record["key"]): record for record in records}
        for name, record in latest.items():
            outcome = Outcome(**record["outcome"])
            if record["suite"] == self._suite:
                self.outcomes[name] = outcome
            elif keep_kills and outcome.fate != "survived":
                self.outcomes[name] = outcome
                self.carried_over.add(name)

    def add(self, target: str, key: str, outcome: Outcome) -> None:
        self.outcomes[target, key] = outcome
        record = {"target": target, "key": key, "suite": self._suite, "outcome": asdict(outcome)}
        with self._path.open("a") as stream:
            stream.write(json.dumps(record) + "\n")
