"""Generators of the committed C: tables of constants, circuits and scheduled code.

Every module here that defines `outputs()` is one. It maps paths, relative to the repository, to
their text. `python -m tools.generate` rewrites the files, and a test compares them.
"""

import importlib
import pkgutil


def all_outputs() -> dict[str, str]:
    files: dict[str, str] = {}
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if not module.name.endswith("__main__"):
            files |= getattr(importlib.import_module(module.name), "outputs", dict)()
    return files
