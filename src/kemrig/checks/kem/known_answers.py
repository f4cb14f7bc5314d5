"""NIST's known-answer procedure, against the digests in scheme.mk."""

import hashlib
from collections.abc import Sequence

from kemrig.checks.inputs import altered
from kemrig.checks.subject import Finding, NotApplicable, Reference, Subject
from kemrig.runner.calls import Case, Outcome
from kemrig.runner.protocol import Job, Runner

_BATCH = 10  # counts in one execution


def nist_seeds(runner: Runner, count: int) -> list[bytes]:
    job = Job()
    job.add("random drbg", bytes(range(48)).hex())
    for _ in range(count):
        job.add("random seed")
    return [bytes.fromhex(record["hex"]) for record in runner.run(job).records]


def _cases(subject: Subject, count: int, seed: bytes, wordwise: int) -> list[Case]:
    keypair, enc, _ = subject.operations
    start = (f"random drbg {seed.hex()}", f"random wordwise {wordwise}")
    label = f"of known answer {count}"
    return [Case(keypair, label, seed=None, before=start), Case(enc, label, seed=None)]


def _record(count: int, seed: bytes, keys: Outcome, sent: Outcome) -> str:
    fields = {"seed": seed} | keys.outputs | sent.outputs
    lines = (f"{name} = {value.hex().upper()}\n" for name, value in fields.items())
    return f"count = {count}\n" + "".join(lines)


def _sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def known_answers(subject: Subject) -> None:
    facts = subject.cell.variant.facts
    if not facts.get("KAT"):
        raise NotApplicable("the scheme has no KAT digest in a scheme.mk")
    seeds = nist_seeds(subject.runner, 100 if subject.deep else 1)
    cases = _cases(subject, 0, seeds[0], wordwise=0)
    keys, sent = subject.call(cases)
    digest = _sha256(_record(0, seeds[0], keys, sent))
    draws_words = digest == facts.get("WORDWISE_KAT")
    if digest != facts["KAT"] and not draws_words:
        _explain(subject, cases, [keys, sent], f"the digest is {digest}, not {facts['KAT']}")

    if not draws_words:
        _rejection_answers(subject, seeds[0], keys["sk"], sent["ct"])
    if subject.deep:
        _hundred(subject, seeds, "WORDWISE_KAT100" if draws_words else "KAT100", wordwise=0)
    if subject.deep and facts.get("WORDWISE_LENGTH") and not draws_words:
        # The official files come from code that draws each word alone. Serve requests that way.
        wordwise = int(facts["WORDWISE_LENGTH"])
        outcomes = subject.call(_cases(subject, 0, seeds[0], wordwise))
        if _sha256(_record(0, seeds[0], *outcomes)) != facts["WORDWISE_KAT"]:
            raise Finding("with four-byte draws, the digest is not WORDWISE_KAT")
        _hundred(subject, seeds, "WORDWISE_KAT100", wordwise)


def _hundred(subject: Subject, seeds: list[bytes], key: str, wordwise: int) -> None:
    facts = subject.cell.variant.facts
    if not facts.get(key):
        return
    cases = [c for n, seed in enumerate(seeds) for c in _cases(subject, n, seed, wordwise)]
    outcomes = [
        outcome
        for start in range(0, len(cases), 2 * _BATCH)
        for outcome in subject.call(cases[start : start + 2 * _BATCH])
    ]
    records = map(_record, range(len(seeds)), seeds, outcomes[::2], outcomes[1::2])
    digest = _sha256(f"# {facts['KAT_HEADER']}\n\n" + "".join(f"{text}\n" for text in records))
    if digest != facts[key]:
        _explain(subject, cases, outcomes, f"the digest of 100 counts is {digest}, not {key}")


def _rejection_answers(subject: Subject, seed: bytes, sk: bytes, ct: bytes) -> None:
    """These hold the reference itself, and any code that it shares, to outside answers."""
    wanted = subject.cell.variant.facts.get("REJECTION_KAT")
    if not wanted:
        return
    _, enc, dec = subject.operations
    last = len(ct) - 1
    changes = [(0, 0x01), (0, 0xFF), (last, 0x01), (last, 0x80), (last, 0xFF)]
    bad = {f"byte {i} xor {mask:#04x}": altered(ct, i, mask) for i, mask in changes}
    bad |= {"all bytes zero": bytes(len(ct)), "all bytes 0xff": b"\xff" * len(ct)}
    cases = [Case(dec, f"with {label}", {"ct": text, "sk": sk}) for label, text in bad.items()]
    if "checks-keys" not in subject.cell.variant.words("SCHEME_TRAITS"):
        pk, start = b"\xff" * subject.runner.sizes["pk"], f"random drbg {seed.hex()}"
        cases.append(Case(enc, "with an all-0xff public key", {"pk": pk}, None, before=(start,)))
    outcomes = subject.call(cases)
    if _sha256(b"".join(value for o in outcomes for value in o.outputs.values())) != wanted:
        _explain(subject, cases, outcomes, "the rejection secrets are not those of REJECTION_KAT")


def _explain(
    subject: Subject, cases: Sequence[Case], outcomes: Sequence[Outcome], summary: str
) -> None:
    """A digest cannot say where the difference lies; the reference can."""
    if isinstance(subject.reference, Reference):
        try:
            subject.compare(cases, outcomes)
        except Finding as finding:
            raise Finding(f"{summary}\n{finding}") from None
        summary += f"\n{subject.reference.variant.name} agrees with it, so they share the fault"
    raise Finding(summary)
