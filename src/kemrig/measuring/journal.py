"""A run in the making. Every finished job is saved at once, so that an interrupted run resumes."""

import contextlib
import importlib.metadata
import logging
import os
import secrets
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from kemrig.core import git
from kemrig.core.errors import KemrigError
from kemrig.core.workspace import Workspace, short_digest, write_atomically
from kemrig.runs import store
from kemrig.runs.store import Measurement, Part, Run, Source

log = logging.getLogger(__name__)


def source_of(workspace: Workspace) -> Source:
    return Source(**asdict(git.state_of(workspace.root)))


class Journal:
    def __init__(self, source: Source, path: Path | None = None) -> None:
        self.source = source
        self.path = path
        self.shard: Part | None = None
        self.started = datetime.now(UTC).replace(microsecond=0)
        self.measurements: list[Measurement] = []
        self.earlier: list[Measurement] = []  # left by an interrupted run
        self._turn = threading.Lock()
        self._warned = False
        self._makes_its_folder = path is not None and not os.path.lexists(path.parent)

    def add(self, measurement: Measurement) -> None:
        with self._turn:
            self.measurements.append(measurement)
            self._write(self.run(complete=False, measurements=self.earlier + self.measurements))

    def _write(self, run: Run) -> bool:
        """Whether it worked. A journal that cannot be written does not stop the measuring."""
        if not self.path:
            return False
        try:
            write_atomically(self.path, store.serialised(run))
        except OSError as error:
            if not self._warned:
                log.warning("cannot write %s (%s); measuring goes on", self.path, error.strerror)
            self._warned = True
            return False
        return True

    def holds(self, **identity: object) -> bool:
        return _find(self.measurements, identity) is not None

    def reuse(self, **identity: object) -> Measurement | None:
        """The interrupted run's measurement of this very build on this very platform, if any."""
        if measurement := _find(self.earlier, identity):
            self.earlier.remove(measurement)
            self.measurements.append(measurement)
        return measurement

    def run(self, **fields: object) -> Run:
        version = importlib.metadata.version("kemrig")
        known = {"kemrig": version, "started": self.started, "source": self.source}
        return Run.model_validate(known | {"shard": self.shard} | fields)

    def suspend(self, run: Run) -> bool:
        """Leave an unfinished run for the same command to resume. Returns whether that worked."""
        return self._write(run.model_copy(update={"measurements": self.earlier + run.measurements}))

    def finish(
        self, run: Run, results: Path, output: Path | None
    ) -> tuple[Path | None, list[KemrigError]]:
        """Store the run for good, in the first place that takes it: `output`, results/, or the
        temporary directory. Returns that place, and an error for each that refused."""
        name = f"{run.started:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}.json"
        places = [output] if output else []
        places.append(results / name)
        with contextlib.suppress(FileNotFoundError):  # none can be written to
            places.append(Path(tempfile.gettempdir(), f"kemrig-{name}"))
        refusals = []
        for place in places:
            try:
                store.save(run, place)
            except OSError as error:
                hint = "check its permissions and the free space, or choose another --output"
                refusals.append(KemrigError(f"cannot write {place}: {error.strerror}", hint))
                continue
            if self.path and run.complete:
                with contextlib.suppress(OSError):
                    self.path.unlink()
                    if self._makes_its_folder:
                        self.path.parent.rmdir()  # which fails unless it is empty
            return place, refusals
        return None, refusals


def _find(measurements: list[Measurement], identity: dict[str, object]) -> Measurement | None:
    for measurement in measurements:
        if all(getattr(measurement, key) == value for key, value in identity.items()):
            return measurement
    return None


@contextlib.contextmanager
def resumable(workspace: Workspace, request: object, fresh: bool) -> Iterator[Journal]:
    """The journal of this request at this commit. A twin that runs meanwhile gets its own."""
    source = source_of(workspace)
    (workspace.build / "locks").mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        for twin in range(1000):
            name = short_digest(workspace.root, request, source.commit, twin)
            with contextlib.suppress(Timeout):
                stack.enter_context(FileLock(workspace.build / "locks" / name, timeout=0))
                break
        path = workspace.results / f"{name}.partial"
        journal = Journal(source, path)
        interrupted = False
        with contextlib.suppress(OSError):  # results/ may be closed to us
            interrupted = path.exists()
        if interrupted and not fresh:
            journal.earlier = list(store.load(path).measurements)
            log.warning("resuming from %s; --fresh would start again", path)
        yield journal
