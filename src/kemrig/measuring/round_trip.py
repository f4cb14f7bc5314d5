"""Validation before timing: wrong code is never timed."""

from kemrig.primitives import operations
from kemrig.runner.calls import Case, Outcome, call
from kemrig.runner.protocol import Runner, RunnerFailed


def round_trip(runner: Runner) -> tuple[dict[str, bytes], list[Outcome]]:
    """A valid pk, sk and ct, and the calls that made them."""
    cases = [Case(o, "before timing") for o in operations.kem_operations(runner.sizes)]
    keys, sent, received = outcomes = call(runner, cases)
    if any(outcome.status for outcome in outcomes) or sent["ss"] != received["ss"]:
        hint = "`kemrig test` tells more; wrong code is not timed"
        raise RunnerFailed("it fails a round trip", hint, [], hung=False)
    return {"pk": keys["pk"], "sk": keys["sk"], "ct": sent["ct"]}, outcomes
