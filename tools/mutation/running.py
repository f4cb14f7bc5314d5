"""Has `kemrig test` judge one mutant at a time.

A check gives the same verdict alone as in the default run. So the cheapest go first, on a quick
build. A mutant that passes those gets the whole run, through the API.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import kemrig
from kemrig.checks import JUDGE_EARLIER_CALLS
from kemrig.checks.suite import Options, Suite
from kemrig.core.errors import KemrigError
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, planned
from tools.mutation.generation import Mutant
from tools.mutation.relinking import Relinking
from tools.mutation.targets import Target

PLATFORM, COMPILER = "native", "gcc"

_IMPATIENT = ("round-trip", "known-answers")  # nearly every mutant that hangs does so in these
_FIRST_CHECKS = (*_IMPATIENT, "random-failure", "stack-wipe", "kernels")
_PATIENCE, _LEAST_TIMEOUT = 10, 3.0  # a hang takes so many times as long as the original, or more


@dataclass(frozen=True)
class Outcome:
    fate: Literal["invalid", "identical", "killed", "survived"]
    check: str = ""  # that killed it
    message: str = ""


class Judge:
    """A kill counts only if the unchanged copy passes the same checks."""

    def __init__(self, target: Target, workspace: Path) -> None:
        self.target, self.workspace = target, Workspace(workspace)
        self.copy = target.copy_to(workspace)
        self._platform = Relinking()
        self._original_passes: set[str] = set()

    def outcome(self, mutant: Mutant) -> Outcome:
        first_checks = self._first_checks
        with mutant.planted(self.copy.root):
            if not self._platform.relink(self.copy.root / mutant.file):
                return Outcome("invalid")
            if self._platform.same_code:
                return Outcome("identical")
            for suite in first_checks:
                (result,) = suite.results()
                for verdict in result.having("fail"):
                    return _killed(verdict.check, verdict.message)
            outcome = self._test(["bounds"])
            if outcome.fate == "survived":
                outcome = self._test([])
        if outcome.fate == "killed":
            self._require_original_to_pass(outcome.check)
        return outcome

    def _require_original_to_pass(self, check: str) -> None:
        if check not in self._original_passes:
            original = self._test([] if check in JUDGE_EARLIER_CALLS else [check])
            if original.fate == "killed":
                raise self._fails_unchanged(original.check, original.message)
            self._original_passes.add(check)

    @cached_property
    def _first_checks(self) -> list[Suite]:
        selection = Selection(
            [self.target.scheme],
            variants=[self.copy.variant],
            impls=self.copy.impls,
            platforms=[PLATFORM],
            compilers=[COMPILER],
        )
        self._platform.open()
        with planned(self.workspace, selection) as plan:
            plan = replace(plan, cells=(replace(plan.cells[0], platform=self._platform),))
        suites = []
        for check in _FIRST_CHECKS:
            (result,) = Suite(plan, Options([check])).results()
            (verdict,) = result.verdicts
            if verdict.status == "fail":
                raise self._fails_unchanged(verdict.check, verdict.message)
            timeout = Options.timeout
            if check in _IMPATIENT:
                timeout = max(_LEAST_TIMEOUT, _PATIENCE * verdict.seconds)
            suites.append(Suite(plan, Options([check], timeout=timeout)))
        return suites

    def _test(self, checks: list[str]) -> Outcome:
        """With no checks named, the default run."""
        try:
            kemrig.test(
                self.target.scheme,
                workspace=self.workspace.root,
                variants=self.copy.variant,
                impls=self.copy.impls,
                platforms=PLATFORM,
                compilers=COMPILER,
                checks=checks,
                fail_fast=True,
            )
        except kemrig.PartialFailure as error:
            failed = error.results.query("status == 'fail'")
            if failed.empty:
                raise
            return _killed(*failed.iloc[0][["check", "message"]])
        return Outcome("survived")

    def _fails_unchanged(self, check: str, message: str) -> KemrigError:
        return KemrigError(
            f"{self.target.name} does not pass {check} even unchanged: {message}",
            "mend that first; until then a failure says nothing about a mutant",
        )


def _killed(check: str, message: str) -> Outcome:
    if check == "build":
        raise KemrigError(f"a mutant that compiles got no verdict: {message}")
    return Outcome("killed", check, message)
