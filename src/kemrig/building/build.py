"""Builds runners. Make decides what is current; this decides what to ask it for."""

import hashlib
import logging
import os
import re
from pathlib import Path

from filelock import FileLock

from kemrig.building import make
from kemrig.core import process
from kemrig.core.errors import BuildError
from kemrig.core.values import Config, Image, Variant
from kemrig.core.workspace import Workspace, short_digest, write_atomically
from kemrig.platforms.base import Platform
from kemrig.variants import catalog, dropin

log = logging.getLogger(__name__)

BUILD_TIMEOUT = 900


def make_variables(variant: Variant, config: Config) -> dict[str, str]:
    variables = {
        **catalog.names(variant.scheme, variant.name),
        **config.compiler.variables,
        "TARGET": config.compiler.target,
        "OPT": config.opt,
        "LTO": "1" * config.lto,
        "ARCH_FLAGS": config.arch_flags,
        "FEATURES": " ".join(sorted(config.features)),
        "CFLAGS": config.cflags,
    }
    if config.instrument:
        variables |= {"INSTRUMENT": config.instrument, "CC_FAMILY": config.compiler.family}
    return variables


def build(workspace: Workspace, variant: Variant, config: Config, platform: Platform) -> Image:
    log.info("building %s with %s", variant, config)
    build_tree = workspace.build_tree
    arguments = make.command(variant.makefile, "runner", make_variables(variant, config))
    lock = build_tree / "out" / "locks" / short_digest(variant.scheme, variant.name, config.opt)
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        done, products = platform.make(build_tree, variant, arguments, BUILD_TIMEOUT)
        if done.status:
            cause = f"took over {BUILD_TIMEOUT} s" if done.timed_out else "failed"
            messages = readable(done.messages, build_tree)
            hint = dropin.remedy(messages) if variant.words("DROP_IN") else None
            raise BuildError(f"building {variant} with {config} {cause}:\n{messages}", hint)
        if done.messages:
            log.warning("%s with %s:\n%s", variant, config, readable(done.messages, build_tree))

        facts = make.facts(done.text)
        runner = (products / facts["RUNNER"]).read_bytes()
        kem_objects = [products / name for name in facts["KEM_OBJECTS"].split()]
        common_objects = [products / name for name in facts["COMMON_OBJECTS"].split()]
        source_hash = _source_hash(kem_objects + common_objects)

    path = workspace.build / "images" / hashlib.sha256(runner).hexdigest()[:24]
    with process.starting:
        if not path.exists():
            write_atomically(path, runner, mode=0o777)
    return Image(path, facts["BUILD_ID"], source_hash, tuple(kem_objects), tuple(common_objects))


def _source_hash(objects: list[Path]) -> str:
    """Of the contents of every source and header that went into the objects."""
    listings = (path.with_name(f"{path.name}.sum").read_bytes() for path in objects)
    sums = {line.split()[0] for listing in listings for line in listing.splitlines()}
    return hashlib.sha256(b"".join(sorted(sums))).hexdigest()


def readable(messages: str, build_tree: Path) -> str:
    """A tool's messages, with the user's own paths for the build tree's, less Make's epilogue."""
    lines = [line for line in messages.splitlines() if not re.match(r"make: \*\*\* \[", line)]
    return re.sub(
        r"(?:\./)?external/\w+/[\w-]+/[\w./+-]*\w",
        lambda linked: os.path.realpath(build_tree / linked[0]),
        "\n".join(lines),
    )
