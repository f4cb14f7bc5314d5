"""What an operation leaves on the stack must not depend on its secrets."""

from dataclasses import replace

from kemrig.checks.secrets import indistinguishable
from kemrig.checks.subject import Finding, Subject


def stack_wipe(subject: Subject) -> None:
    subject.promises("wipes-stack")
    subject.require_unsanitized()
    for group in indistinguishable(subject):
        cases = [replace(case, dump_stack=True) for case in (group[0], group[-1])]
        # The first call of all may differ: it can resolve symbols or fill a table.
        _, first, second = subject.call([cases[0], *cases])
        pairs = zip(reversed(first.stack), reversed(second.stack), strict=False)
        if left := [depth for depth, (a, b) in enumerate(pairs, start=1) if a != b]:
            raise Finding(
                f"{first.case.operation.name} leaves {len(left)} secret-dependent bytes on the "
                f"stack, {left[0]} to {left[-1]} bytes deep\n(wipe deeper: in a family's variant, "
                "raise the *_STACK bounds that its recipe sets)"
            )
