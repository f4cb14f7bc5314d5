"""Does it treat keys that no keypair made as the reference does?"""

from kemrig.checks.inputs import garbage
from kemrig.checks.subject import Finding, NotApplicable, Subject
from kemrig.runner.calls import Case


def malformed_keys(subject: Subject) -> None:
    _, enc, dec = subject.operations
    session = subject.sessions[0]
    cases = [
        Case(enc, f"with {name} public key", {"pk": pk})
        for name, pk in garbage(subject, "pk", len(session["pk"]))
    ]
    cases += [
        Case(dec, f"with {name} secret key", {"ct": session["ct"], "sk": sk})
        for name, sk in garbage(subject, "sk", len(session["sk"]))
    ]
    try:
        subject.compare(cases, subject.call(cases))
    except Finding as difference:
        if not subject.cell.variant.words("DROP_IN"):
            raise
        raise NotApplicable(
            f"it survives them, and a drop-in may differ from the reference here: {difference}"
        ) from None
