"""Reads just enough C and assembly to find a drop-in's hash functions, and where they start.

The compiler gives no positions in the text. For all else, survey.py asks the compiler.
Comments and dead blocks become spaces, so that a position means the same in every view of a file.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*"|'\\?.')""", re.DOTALL)
_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'\\?.'""")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:.*\\\r?\n)*.*)", re.MULTILINE)
_INCLUDE = re.compile(r'^[ \t]*(?:#[ \t]*include|\.include|\.incbin)[ \t]*["<]([^">\n]+)', re.M)
_SIGNATURE = re.compile(r"(\w+)\)?\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\s*$")
_NEVER_DEFINED = {"__cplusplus", "_MSC_VER", "_WIN32", "__APPLE__"}


def read(path: Path) -> str:
    """Whatever the encoding, no byte is lost."""
    return path.read_bytes().decode(errors="surrogateescape")


def macros_in(text: str) -> set[str]:
    return set(re.findall(r"#[ \t]*define[ \t]+(\w+)", text))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _holds(directive: str, condition: str, macros: Set[str]) -> bool | None:
    """The value of an #if, or None where it depends on the compiler or on a macro in `macros`."""
    if condition.strip() in ("0", "1"):
        return condition.strip() == "1"
    if directive in ("if", "elif") and re.sub(r"defined[\s(]*\w+|[\s)|&]", "", condition):
        return None
    names = set(re.findall(r"\w+", condition)) - {"defined"} - _NEVER_DEFINED
    if any(name in macros or name.startswith("_") for name in names):
        return None
    return directive == "ifndef"


def _blocks(text: str, macros: Set[str]) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it may be compiled."""
    branches: list[list[bool | None]] = []  # the conditions so far, of each open #if
    position = 0
    for match in _DIRECTIVE.finditer(text):
        directive, condition = match.groups()
        if directive not in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
            continue
        states = [None if c is None else not c for group in branches for c in group[:-1]]
        states += [group[-1] for group in branches]
        yield text[position : match.end()], False not in states
        position = match.end()
        guard = re.compile(rf"\s*#\s*define\s+{re.escape(condition.strip())}\b")
        if directive.startswith("if"):
            guarded = directive == "ifndef" and guard.match(text, position)
            branches.append([True if guarded else _holds(directive, condition, macros)])
        elif branches and directive == "endif":
            branches.pop()
        elif branches:
            branches[-1].append(directive == "else" or _holds(directive, condition, macros))
    yield text[position:], True


@dataclass(frozen=True)
class Function:
    name: str
    static: bool
    start: int  # just past its opening brace
    body: str


class File:
    """`macros` are all that the code around it ever defines."""

    def __init__(self, path: Path, macros: Set[str]) -> None:
        self.path = path
        self.text = read(path)
        bare = _COMMENT_OR_STRING.sub(lambda match: match[1] or _blank(match), self.text)
        blocks = _blocks(bare, macros)
        self.live = "".join(text if is_live else " " * len(text) for text, is_live in blocks)
        self.includes: list[str] = _INCLUDE.findall(self.live)
        self.is_assembly = path.suffix in (".s", ".S")

    @cached_property
    def functions(self) -> list[Function]:
        if self.path.suffix not in (".c", ".h"):
            return []
        code = _DIRECTIVE.sub(_blank, _STRING.sub(_blank, self.live))
        functions, depth, start, head = [], 0, 0, ""
        for brace in re.finditer(r"[{}]", code):
            if brace[0] == "{":
                if depth == 0:
                    head, start = code[start : brace.start()].rpartition(";")[2], brace.end()
                depth += 1
            elif depth > 0 and (depth := depth - 1) == 0:
                head = " ".join(head.split())[-600:]
                if signature := _SIGNATURE.search(head):
                    static = bool(re.search(r"\b(static|inline|INLINE)\b", head))
                    body = code[start : brace.start()]
                    functions.append(Function(signature[1], static, start, body))
                start = brace.end()
        return functions

    @cached_property
    def exports(self) -> set[str]:
        lines = re.findall(r"\.globa?l\b(.*)", self.live) if self.is_assembly else []
        names = set(re.findall(r"(\w+)\b(?!\()", " ".join(lines)))
        return names | {function.name for function in self.functions if not function.static}

    @cached_property
    def calls(self) -> set[str]:
        """Prototypes do not count. What a macro mentions does."""
        if self.is_assembly:
            return set(re.findall(r"\b(?:bl|call)\s+_?(\w+)", self.live))
        bodies = " ".join(function.body for function in self.functions)
        defines = " ".join(text for name, text in _DIRECTIVE.findall(self.live) if name == "define")
        names = {*re.findall(r"\b(\w+)\s*\(", bodies), *re.findall(r"\w+", defines)}
        return names - {function.name for function in self.functions}
