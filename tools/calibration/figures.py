"""The board figures in results/calibration/boards.csv, each with the model's estimate."""

import csv
from dataclasses import asdict, dataclass, fields
from pathlib import Path

DIRECTORY = Path(__file__).resolve().parents[2] / "results" / "calibration"
HELD_OUT = "held out"


@dataclass(frozen=True)
class Row:
    platform: str
    source: str  # whose code it is. A source is fitted to, or held out, as a whole.
    role: str
    kind: str  # of code: "optimised code" or "plain C"
    scheme: str
    implementation: str
    operation: str  # the label that its image prints
    measured: int
    estimated: int
    board: str
    code: str  # repository and commit, or package and version
    compiler: str  # the board's, with its flags
    built_with: str  # the compiler of the image
    image: str
    reference: str  # where the board's figure was published

    @property
    def error(self) -> float:
        return self.estimated / self.measured - 1


def read(directory: Path = DIRECTORY) -> list[Row]:
    with (directory / "boards.csv").open(encoding="utf-8", newline="") as stream:
        return [
            Row(**{field.name: field.type(line[field.name]) for field in fields(Row)})  # type: ignore[operator]
            for line in csv.DictReader(stream)
        ]


def write(rows: list[Row], directory: Path = DIRECTORY) -> None:
    with (directory / "boards.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, [field.name for field in fields(Row)], lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(asdict, rows))
