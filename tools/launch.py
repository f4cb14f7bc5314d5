"""Starts a kemrig command from a clone, in its .venv, which is made or updated first."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]


def launch(command: str) -> NoReturn:
    if subprocess.run(["make", "-s", "-C", ROOT, "venv"], stdout=sys.stderr).returncode:
        sys.exit(1)
    python = str(ROOT / ".venv" / "bin" / "python")
    os.execv(python, [python, "-P", "-m", "kemrig", command, *sys.argv[1:]])
