"""A unit of work, and the reasons why one is left out."""

import re
from dataclasses import dataclass

from kemrig.core.errors import KemrigError, TargetError
from kemrig.core.values import Config, Variant
from kemrig.platforms.base import Platform
from kemrig.platforms.native import Native
from kemrig.platforms.ssh.board import BuildingBoard
from kemrig.runs.store import Gap, Toolchain


@dataclass(frozen=True)
class Cell:
    """One variant, built one way, on one platform."""

    variant: Variant
    platform: Platform
    config: Config

    def __str__(self) -> str:
        return f"{self.variant} on {self.platform.name} with {self.config}"

    @property
    def toolchain(self) -> Toolchain:
        config, compiler = self.config, self.config.compiler
        return Toolchain(
            name=compiler.name,
            version=compiler.version,
            opt=config.opt,
            lto=config.lto,
            flags=config.flags,
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of its verdicts or figures should know about the build."""
        facts = self.variant.facts
        notes = [note for note in facts.get("NOTES", "").split(" | ") if note]
        if for_this_tier := facts.get(f"NOTES_{self.config.tier}"):
            notes.append(for_this_tier)
        unbuilt = facts.get(f"UNBUILT_{self.platform.machine.arch}")
        if unbuilt and re.search(r"(^|\s)-[mD]", self.config.cflags):
            notes.append(f"its vector code ({unbuilt}) is built only if --cflags selects it")
        elif unbuilt:
            notes.append(f"none of its vector code ({unbuilt}) was built, so this is its plain C")
        return [*notes, *self.platform.notes]

    def too_large(self, reason: str) -> "Skip":
        """For when it, or one of its operations, turns out not to fit."""
        reason = f"with {self.config}, {reason}"
        return Skip(self.variant, self.platform.name, reason, self.toolchain)

    def blamed(self, error: TargetError) -> TargetError:
        """The same error, saying which cell met it."""
        return TargetError(f"{self}: {error.cause}", error.hint)

    def failure(self, reason: str) -> Gap:
        return Gap(
            scheme=self.variant.scheme,
            variant=self.variant.name,
            platform=self.platform.name,
            compiler=str(self.toolchain),
            status="failed",
            reason=reason,
        )


@dataclass(frozen=True)
class Skip:
    variant: Variant
    platform: str
    reason: str
    too_large_with: Toolchain | None = None  # otherwise it cannot run there however it is built

    def __str__(self) -> str:
        return f"{self.variant} on {self.platform}: {self.reason}"

    @property
    def gap(self) -> Gap:
        return Gap(
            scheme=self.variant.scheme,
            variant=self.variant.name,
            platform=self.platform,
            compiler=str(self.too_large_with) if self.too_large_with else None,
            status="too large" if self.too_large_with else "skipped",
            reason=self.reason,
        )


def platform_failure(platform: Platform, scheme: str, error: KemrigError) -> Gap:
    """It names no variant, since none is at fault."""
    return Gap(scheme=scheme, platform=platform.name, status="failed", reason=error.cause)


def obstacle(variant: Variant, platform: Platform, timing: bool = False) -> str | None:
    machine = platform.machine
    if timing and not platform.counters:
        return "this platform has no clock that means anything; it is for `kemrig test`"
    if machine.arch not in (variant.words("ARCH") or [machine.arch]):
        return f"it is {variant.facts['ARCH']} code, and this is {machine.arch}"
    is_hosted = isinstance(platform, Native | BuildingBoard)
    if not is_hosted and (reason := variant.facts.get("ONLY_NATIVE")):
        return reason
    if platform.board in variant.words("EXCLUDED_ON"):
        return f"its checkout leaves it out, by EXCLUDED_SCHEMES in mk/{platform.board}.mk"
    if missing := set(variant.words("NEEDS")) - machine.features:
        return f"the processor lacks {', '.join(sorted(missing))}"
    return None
