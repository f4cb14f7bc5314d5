"""The answers that an export's self-test expects. They never rest on the exported variant alone."""

from dataclasses import dataclass, replace

from kemrig.building.build import build
from kemrig.checks.inputs import altered
from kemrig.checks.kem.known_answers import known_answers
from kemrig.checks.subject import Finding, Subject, first_difference
from kemrig.core.errors import KemrigError
from kemrig.core.values import Config, Variant
from kemrig.plan import Cell, obstacle
from kemrig.platforms.base import Platform
from kemrig.platforms.native import Native
from kemrig.runner.calls import Case, Outcome, call
from kemrig.runner.protocol import Runner
from kemrig.variants.catalog import Catalog

TIMEOUT = 300
KEYPAIR_SEED, ENC_SEED = 1, 2  # of the runner's cheap generator, which the self-test repeats


@dataclass(frozen=True)
class Answers:
    reference: Variant
    published: bool  # whether the reference gave the scheme's known answers too
    outcomes: list[Outcome]  # as exercise() gives them

    @property
    def arrays(self) -> dict[str, bytes]:
        keys, sent, _, first, last = self.outcomes
        rejected = {"ss_first_altered": first["ss"], "ss_last_altered": last["ss"]}
        return keys.outputs | sent.outputs | rejected


def exercise(runner: Runner) -> list[Outcome]:
    """The self-test's calls: an exchange, then a ciphertext altered at each end."""

    def measured(cases: list[Case]) -> list[Outcome]:
        return call(runner, [replace(case, measure_stack=True) for case in cases])

    keypair, enc, dec = runner.operations
    label = "of the self-test"
    cases = [Case(keypair, label, seed=KEYPAIR_SEED), Case(enc, label, seed=ENC_SEED)]
    keys, sent = measured(cases)
    ct = sent["ct"]
    ciphertexts = {
        label: ct,
        "of a ciphertext with its first byte altered": altered(ct, 0, 1),
        "of a ciphertext with its last byte altered": altered(ct, len(ct) - 1, 1),
    }
    cases = [Case(dec, name, {"ct": text, "sk": keys["sk"]}) for name, text in ciphertexts.items()]
    return [keys, sent, *measured(cases)]


def answers_for(catalog: Catalog, variant: Variant, fallback: Platform) -> Answers | None:
    """From the scheme's reference, on this machine if it runs here. None if nothing can vouch."""
    entry = catalog.reference(variant.scheme)
    if not entry:
        return None
    reference = catalog.describe(entry)
    published = bool(reference.facts.get("KAT"))
    if reference == variant and not published:
        return None

    platform: Platform = Native()
    platform.open()
    if obstacle(reference, platform):
        platform = fallback
    compiler = platform.compiler(platform.default_compiler)
    config = Config(compiler, "O2", arch_flags=platform.arch_flags)
    runner = Runner(platform, build(reference, config, platform), TIMEOUT)
    if published:
        cell = Cell(reference, platform, config)
        try:
            known_answers(Subject(catalog.workspace, cell, runner, "it is one", seed=0, deep=False))
        except Finding as finding:
            raise _refusal(reference, f"it fails its known answers: {finding}") from None
    return Answers(reference, published, exercise(runner))


def require_agreement(variant: Variant, outcomes: list[Outcome], answers: Answers) -> None:
    """An export that would fail its own self-test is not written."""
    for ours, theirs in zip(outcomes, answers.outcomes, strict=True):
        if difference := first_difference(ours, theirs, answers.reference.name):
            raise _refusal(variant, f"in {ours.case}, {difference}")


def _refusal(faulty: Variant, reason: str) -> KemrigError:
    return KemrigError(
        f"nothing is exported, because {faulty} is wrong: {reason}",
        f"mend it until `kemrig test {faulty.scheme} --variant {faulty.name}` passes",
    )
