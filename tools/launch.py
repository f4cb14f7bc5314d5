"""Starts a kemrig command from a clone, in its .venv, which is made or updated first.

This runs under whatever `python3` is, so it keeps to what macOS's Python 3.9 understands.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]


def launch(command: str) -> NoReturn:
    if status := subprocess.run(["sh", "tools/venv.sh", "installed"], cwd=ROOT).returncode:
        sys.exit(status)
    python = str(ROOT / ".venv" / "bin" / "python")
    os.execv(python, [python, "-P", "-m", "kemrig", command, *sys.argv[1:]])
