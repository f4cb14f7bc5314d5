"""Validation before timing: wrong code is never timed."""

from kemrig.runner.calls import Case, Outcome, call
from kemrig.runner.protocol import Runner, RunnerFailed


def round_trip(runner: Runner) -> tuple[dict[str, bytes], list[Outcome]]:
    """Valid contents for every buffer, and the calls that made them."""
    outcomes = call(runner, [Case(operation, "before timing") for operation in runner.operations])
    outputs = [outcome.outputs for outcome in outcomes]
    if any(outcome.status for outcome in outcomes) or not runner.primitive.agrees(outputs):
        hint = "`kemrig test` tells more; wrong code is not timed"
        raise RunnerFailed("it fails a round trip", hint, [], hung=False)
    return {name: content for made in outputs for name, content in made.items()}, outcomes
