"""Validation before timing: wrong code is never timed."""

from kemrig.runner.calls import Outcome, call, session
from kemrig.runner.protocol import Runner, RunnerFailed


def round_trip(runner: Runner) -> tuple[dict[str, bytes], list[Outcome]]:
    """Valid contents for every buffer, and the calls that made them."""
    outcomes = call(runner, session(runner, "before timing", seed=1))
    operands = [outcome.buffers for outcome in outcomes]
    if any(outcome.status for outcome in outcomes) or not runner.primitive.agrees(operands):
        hint = "`kemrig test` tells more; wrong code is not timed"
        raise RunnerFailed("it fails a round trip", hint, [], hung=False)
    made = ({**outcome.case.inputs, **outcome.outputs} for outcome in outcomes)
    return {name: content for each in made for name, content in each.items()}, outcomes
