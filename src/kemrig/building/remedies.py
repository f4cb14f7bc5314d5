"""Advice drawn from a compiler's or linker's messages."""

import re


def for_drop_in(messages: str) -> str:
    """What to do about a drop-in's failed build."""
    if header := re.search(r"error: '?([^:'\n]+)(?:' file not found|: No such file)", messages):
        return (
            f"the header {header[1]} is missing: put it in the directory, or name its "
            "directory in an adapter, as in INCLUDES := ../include"
        )
    if symbols := re.findall(r"undefined (?:reference to `|symbol: )(\w+)", messages):
        return (
            f"nothing defines {', '.join(dict.fromkeys(symbols))}: put the source in the "
            "directory, or name it in an adapter's SOURCES, or its library in LDLIBS"
        )
    if symbol := re.search(r"(?:multiple definition of `|duplicate symbol: )(\w+)", messages):
        return (
            f"{symbol[1]} is defined twice: leave a file out, with EXCLUDE := FILE in a config.mk"
        )
    return "if it was written for another compiler, try --cc gcc; see docs/drop-ins.md"
