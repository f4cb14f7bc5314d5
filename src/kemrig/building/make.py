"""Calls the shared Makefile, the one source of truth about a variant."""

import os
from collections.abc import Mapping
from pathlib import Path

from kemrig.core import process
from kemrig.core.workspace import plain_name

# Make turns every environment variable into one of its own, so a stray CFLAGS, MUL or ARCH would
# change a build without a trace in the results. Only what tools need to start gets through.
_PASSED_ON = (
    *("PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "LD_LIBRARY_PATH"),
    *("SDKROOT", "DEVELOPER_DIR", "ZIG_", "NIX_", "CCACHE_"),
)


def names(scheme: str, variant: str) -> dict[str, str]:
    """The variables that tell Make which variant a directory in the build tree is."""
    return {"SCHEME": plain_name(scheme), "NAME": plain_name(variant)}


def command(makefile: str, goal: str, variables: Mapping[str, str]) -> list[str]:
    settings = [f"{key}={value.replace('$', '$$')}" for key, value in variables.items()]
    return ["make", "-s", "-f", makefile, "KEMRIG=.", "BUILD=out", *settings, goal]


def run(build_tree: Path, arguments: list[str], timeout: float) -> process.Finished:
    env = {key: value for key, value in os.environ.items() if key.startswith(_PASSED_ON)}
    return process.run(arguments, timeout, cwd=build_tree, env=env | {"LC_ALL": "C"})


def facts(output: str) -> dict[str, str]:
    """The KEY=value lines that `describe` and `runner` print."""
    return dict(line.split("=", 1) for line in output.splitlines() if "=" in line)
