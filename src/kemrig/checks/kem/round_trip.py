"""Does it compute the KEM?"""

from kemrig.checks.subject import Finding, Subject, differing_element


def round_trip(subject: Subject) -> None:
    seeds = subject.seeds("round-trip", 20 if subject.deep else 2)
    outcomes = subject.call([case for seed in seeds for case in subject.session(seed)])
    for outcome in outcomes:
        if outcome.status:
            raise Finding(f"{outcome.case} returns {outcome.status}")
    for sent, received in zip(outcomes[1::3], outcomes[2::3], strict=True):
        if sent["ss"] != received["ss"]:
            operand = received.case.operation.operands[0]
            where, got, wanted = differing_element(operand, received["ss"], sent["ss"])
            raise Finding(f"{received.case}: {where} is {got}, and enc gave {wanted}")
    for field, first, second in (("sk", 0, 3), ("ss", 1, 4)):
        if outcomes[first][field] == outcomes[second][field]:
            raise Finding(f"{field} is the same for different random bytes")


def same_as_reference(subject: Subject) -> None:
    seeds = subject.seeds("reference", 20 if subject.deep else 2)
    subject.compare([case for seed in seeds for case in subject.session(seed)])
