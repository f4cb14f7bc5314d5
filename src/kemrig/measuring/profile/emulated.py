"""Profiles from the emulator, which watches the same binary that `speed` times."""

from dataclasses import replace
from typing import TYPE_CHECKING

from kemrig.core.errors import TargetError
from kemrig.measuring.profile.tree import Call, Usage, operation_tree
from kemrig.measuring.sampling import Sampler
from kemrig.platforms.base import Observe
from kemrig.primitives.operations import Operation
from kemrig.runner import counters

if TYPE_CHECKING:
    from kemrig.emulator import Node, Span


def watch(sampler: Sampler, operation: Operation, observe: Observe) -> "Span":
    """The second of two calls: the first warms the caches and the predictor."""
    job = counters.start_job(sampler.runner, sampler.counter)
    sampler.place_all(job)
    sampler.load(job, operation, seed=1)
    job.invoke("call", operation)
    job.invoke("call", operation)
    reply = sampler.runner.run(job, observe)
    if operation.kind == "operation" and (status := reply.records[-1]["status"]):
        raise TargetError(f"{operation.name} returned {status} while profiled")
    return reply.spans[-1]


def tree(operation: Operation, watched: "Span") -> Call:
    assert watched.tree
    span = _call(watched.tree)
    functions: list[Call] = []
    outside = [replace(span, children=[])]
    for call in span.children:
        if call.name == f"run_{operation.symbol}":  # as in common/runner/primitives/
            functions += call.children
            outside.append(replace(call, children=[]))
        elif call.name.startswith("hal_span_"):
            outside.append(call)
        else:
            functions.append(call)
    return operation_tree(operation.name, functions, outside)


def _call(node: "Node") -> Call:
    usage = Usage(node.instructions, node.multiply, node.pipes)
    return Call(node.name, node.calls, node.self_cycles, list(map(_call, node.children)), usage)
