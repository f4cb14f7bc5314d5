"""A run in the making. Every finished job is saved at once, so that an interrupted run resumes."""

import contextlib
import importlib.metadata
import logging
import secrets
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from kemrig import process, store
from kemrig.errors import UsageError
from kemrig.store import Measurement, Run, Source
from kemrig.workspace import Workspace, short_digest, write_atomically

log = logging.getLogger(__name__)


def source_of(workspace: Workspace) -> Source:
    def git(*arguments: str) -> str | None:
        with contextlib.suppress(UsageError):  # no Git
            done = process.run(["git", *arguments], timeout=60, cwd=workspace.root)
            return None if done.status else done.text.strip()
        return None

    head = git("log", "-1", "--no-show-signature", "--format=%H %cI")
    if not head:
        return Source()
    commit, date = head.split()
    changes = git("status", "--porcelain", "--", ".", ":!results", ":!build")
    return Source(commit=commit, commit_date=datetime.fromisoformat(date), dirty=bool(changes))


class Journal:
    def __init__(self, source: Source, path: Path | None = None) -> None:
        self.source = source
        self.path = path
        self.started = datetime.now(UTC).replace(microsecond=0)
        self.measurements: list[Measurement] = []
        self.earlier: list[Measurement] = []  # left by an interrupted run
        self._turn = threading.Lock()

    def add(self, measurement: Measurement) -> None:
        with self._turn:
            self.measurements.append(measurement)
            if self.path:
                kept = self.run(complete=False, measurements=self.earlier + self.measurements)
                write_atomically(self.path, store.serialised(kept))

    def reuse(self, **identity: object) -> Measurement | None:
        """The interrupted run's measurement of this very build on this very platform, if any."""
        for measurement in self.earlier:
            if all(getattr(measurement, key) == value for key, value in identity.items()):
                self.earlier.remove(measurement)
                self.measurements.append(measurement)
                return measurement
        return None

    def run(self, **fields: object) -> Run:
        version = importlib.metadata.version("kemrig")
        known = {"kemrig": version, "started": self.started, "source": self.source}
        return Run.model_validate(known | fields)

    def finish(self, run: Run, results: Path, output: Path | None) -> Path:
        """Store the run for good. If `output` was taken meanwhile, it goes to results/ instead."""
        fresh = results / f"{run.started:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}.json"
        try:
            store.save(run, output or fresh)
        except OSError as error:
            log.warning("cannot write %s: %s", output or fresh, error.strerror)
            store.save(run, output := fresh)
        if self.path:
            self.path.unlink(missing_ok=True)
        return output or fresh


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
        if path.exists() and not fresh:
            journal.earlier = list(store.load(path).measurements)
            log.warning("resuming from %s; --fresh would start again", path)
        yield journal
