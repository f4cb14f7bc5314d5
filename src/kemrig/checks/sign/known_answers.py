"""Answers from outside: the digest in META.yml, .rsp files, and ACVP's files for ML-DSA."""

from collections import Counter
from dataclasses import replace

from kemrig.checks import answers
from kemrig.checks.cost import cost
from kemrig.checks.sign.calls import Form, forms_of, in_context, internally
from kemrig.checks.sign.round_trip import require_accepted, require_signed
from kemrig.checks.subject import Finding, Subject
from kemrig.checks.vectors import Match
from kemrig.checks.vectors.values import Vector, sha256
from kemrig.runner.calls import Case, Outcome

_FIRST_MESSAGE_BYTES = 33  # in NIST's procedure
_OWN_FILE_SECONDS = 20.0  # nominal, for a file that nobody asked for


class _OutOfReach(Exception):
    """The code's interface cannot be given this vector."""


def known_answers(subject: Subject) -> None:
    answers.confirm(subject, _first_answer, _check_file)


def _exchange(subject: Subject, label: str, seed: bytes, message: bytes) -> dict[str, bytes]:
    """One count of NIST's procedure."""
    keypair, form = subject.operations[0], forms_of(subject.runner)[0]
    signing = form.signing(label, message, b"", seed=None)
    inherits_its_key = {name: value for name, value in signing.inputs.items() if name != "sk"}
    keys, signed = subject.call(
        [
            Case(keypair, label, seed=None, before=(f"random drbg {seed.hex()}",)),
            replace(signing, inputs=inherits_its_key),
        ]
    )
    sm = require_signed(signed)
    (opened,) = subject.call([form.verifying(label, sm, message, keys["pk"])])
    require_accepted(form, opened, message)
    return {"pk": keys["pk"], "sk": keys["sk"], "sm": sm}


def _first_answer(subject: Subject) -> None:
    seed, message = answers.nist_seeds(subject, 2)  # a shorter request gets the start of the second
    message = message[:_FIRST_MESSAGE_BYTES]
    made = _exchange(subject, "of known answer 0", seed, message)
    fields = {"count": 0, "seed": seed, "mlen": len(message), "msg": message}
    fields |= {"pk": made["pk"], "sk": made["sk"], "smlen": len(made["sm"]), "sm": made["sm"]}
    lines = (f"{k} = {v.hex().upper() if isinstance(v, bytes) else v}\n" for k, v in fields.items())
    digest, wanted = sha256("".join(lines)), subject.cell.variant.facts["KAT"]
    if digest != wanted:
        raise Finding(f"the digest is {digest}, not {wanted}")


def _check_file(subject: Subject, match: Match) -> bool:
    vectors = match.vectors.vectors
    count = len(vectors)
    if match.own and not subject.deep:
        count = min(count, max(1, int(_OWN_FILE_SECONDS / cost(subject, subject.operations[1]))))
    checked: list[Vector] = []
    left_out = Counter({"for want of time, which --deep allows": len(vectors) - count})
    for vector in vectors[:count]:
        try:
            _check_vector(subject, vector)
            checked.append(vector)
        except _OutOfReach as reason:
            left_out[str(reason)] += 1
    reasons = (f"; {number} left out {why}" for why, number in left_out.items() if number)
    subject.note(
        f"checked {len(checked)} of {len(vectors)} vectors in {match.vectors}{''.join(reasons)}"
    )
    if not checked:
        subject.doubts.append(f"it could be given no vector of {match.vectors}")
    return any(vector.valid for vector in checked)


def _check_vector(subject: Subject, vector: Vector) -> None:
    label, values = f"of {vector.label}", vector.values
    if vector.kind == "signing":
        made = _exchange(subject, label, values["seed"], values["msg"])
    elif vector.kind == "keyGen":
        (keys,) = subject.call([Case(subject.operations[0], label, before=_given(vector))])
        made = keys.outputs
    elif vector.kind == "sigGen":
        made = {"sig": _signature(subject, vector)}
    else:
        _verification(subject, vector)
        return
    for name, content in made.items():
        _require_equal(f"{name} {label}", content, values[name])


def _given(vector: Vector) -> tuple[str, ...]:
    return (answers.given(vector.values["seed"]),)


def _require_equal(what: str, ours: bytes, theirs: bytes) -> None:
    for index, (a, b) in enumerate(zip(ours, theirs, strict=False)):
        if a != b:
            raise Finding(f"{what}: byte {index} is {a:#04x}, and the file has {b:#04x}")
    if len(ours) != len(theirs):
        raise Finding(f"{what} has {len(ours)} bytes, and {len(theirs)} in the file")


def _form_for(subject: Subject, vector: Vector) -> Form:
    """The detached one, if it can. ML-DSA attaches the message behind the signature."""
    forms = forms_of(subject.runner)[::-1]
    if vector.interface == "pre-hash":
        raise _OutOfReach("that need pre-hashing")
    if vector.interface != "pure" and not forms[0].has_internal:
        raise _OutOfReach("that need the internal functions, which the code does not declare")
    if vector.interface == "mu" and not forms[0].takes_mu:
        raise _OutOfReach("that give mu, which the code does not take")
    for form in forms:
        if form.takes_context or not vector.values["ctx"]:
            return form
    raise _OutOfReach("that have a context, which the code does not take")


def _through_its_interface(subject: Subject, vector: Vector, case: Case) -> Outcome:
    if vector.interface == "pure":
        setting = in_context(vector.values["ctx"])
    else:
        setting = internally(vector.values.get("seed", b""), is_mu=vector.interface == "mu")
    return subject.call([setting, case])[1]


def _signature(subject: Subject, vector: Vector) -> bytes:
    form, message = _form_for(subject, vector), vector.values["msg"]
    case = form.signing(f"of {vector.label}", message, vector.values["sk"])
    outcome = _through_its_interface(subject, vector, replace(case, before=_given(vector)))
    signed = require_signed(outcome)
    if vector.interface == "pure" and not outcome.draws and any(vector.values["seed"]):
        raise _OutOfReach("that are hedged, as the code signs deterministically")
    return signed if form.is_detached else signed.removesuffix(message)


def _verification(subject: Subject, vector: Vector) -> None:
    form, values = _form_for(subject, vector), vector.values
    signed = values["sig"] if form.is_detached else values["sig"] + values["msg"]
    case = form.verifying(f"of {vector.label}", signed, values["msg"], values["pk"])
    outcome = _through_its_interface(subject, vector, case)
    if vector.valid:
        require_accepted(form, outcome, values["msg"])
    elif not outcome.status:
        raise Finding(f"{case} accepts a signature that the file says is invalid")
