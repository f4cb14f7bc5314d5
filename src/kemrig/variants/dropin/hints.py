"""What a directory's own build files say. They are read, never run."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from kemrig.core.errors import BuildError

_PLAIN_DEFINE = re.compile(r"-D\w+(=[\w.+-]*)?", re.ASCII)


def _read_make(path: Path) -> str:
    text = path.read_text(errors="replace") if path.is_file() else ""
    return re.sub(r"#.*", "", re.sub(r"\\\r?\n", " ", text))


def _assigned(text: str, variable: str) -> list[str]:
    """The words that unconditional lines give a variable."""
    text = re.sub(r"(?ms)^\s*ifn?(eq|def)\b.*?^\s*endif", "", text)
    return " ".join(re.findall(rf"(?m)^ *(?:{variable})\s*[:+?]?=(.*)", text)).split()


class Makefile:
    def __init__(self, directory: Path) -> None:
        text = _read_make(directory / "Makefile")
        flags = list(dict.fromkeys(_assigned(text, "C(?:PP)?FLAGS")))
        self.definitions = [flag[2:] for flag in flags if _PLAIN_DEFINE.fullmatch(flag)]
        self.machine_options = [flag[2:] for flag in flags if flag.startswith("-m")]

        listed = re.findall(r"([\w-]+)\.[cSso]\b", text)
        self.listed = set() if re.search(r"\*\.[cSs]\b", text) else set(listed)

        named = re.findall(r"(?:\.\./)+[^\s$():]*|(?<=-I)\.\.", text)
        paths = (Path(os.path.normpath(directory / name)) for name in named)
        folders = (path.parent if path.is_file() else path for path in paths)
        self.shared = [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


def listed_architectures(directory: Path) -> list[str]:
    """From SUPERCOP's file of that name."""
    names = re.findall(r"\w+", _read_make(directory / "architectures"))
    return ["x86_64" if name == "amd64" else name for name in names]


@dataclass(frozen=True)
class Meta:
    """From PQClean's META.yml."""

    facts: dict[str, str] = field(default_factory=dict)
    features: frozenset[str] = frozenset()


def meta_beside(directory: Path) -> Meta:
    path = directory.parent / "META.yml"
    if not path.is_file():
        return Meta()
    import yaml  # slow to import

    try:
        meta = yaml.safe_load(path.read_bytes())
        facts = {
            "KAT": meta.get("nistkat-sha256"),
            "KAT_RNG": meta.get("nistkat-rng"),
            "LEVEL": meta.get("claimed-nist-level"),
        }
        features = frozenset(
            str(flag)
            for entry in meta.get("implementations", [])
            if entry["name"] == directory.name
            for platform in entry.get("supported_platforms", [])
            for flag in platform.get("required_flags", [])
        )
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise BuildError(f"{path} is not in PQClean's form: {error}", "mend or remove it") from None
    if facts["KAT_RNG"] not in (None, "nist", "hqc"):
        facts["KAT"] = facts["KAT_RNG"] = None  # a digest that cannot be made again
    return Meta({k: str(v) for k, v in facts.items() if v and str(v).isalnum()}, features)
