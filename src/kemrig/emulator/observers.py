"""Each way of observing a span: what it asks of the hooks, and what it makes of their state."""

import ctypes
import mmap
from collections.abc import Callable, Sequence

from kemrig.emulator.hooks import (
    CYCLES,
    FIRST_PIPE,
    INSTRUCTIONS,
    MULTIPLY,
    CallTree,
    LoggedEvent,
    Tracer,
    TreeNode,
    address_of,
)
from kemrig.emulator.results import Node, Span
from kemrig.emulator.symbols import Symbols

_MOST_NODES = 1 << 16
_LOGGED_EVENTS = 1 << 16

Settings = Callable[[], list[int]]  # a model's `struct settings`, as they are now


class Observer:
    """Observes nothing."""

    hook: str | None = None  # the C function to run before each instruction of a span

    def begin(self, tracer: Tracer) -> bool:
        """Whether this span is to be observed."""
        return False

    def end(self, tracer: Tracer) -> Span:
        return Span()


class AlignmentChecker(Observer):
    """Observes only the faults that Unicorn would miss."""

    hook = "on_checked_instruction"

    def begin(self, tracer: Tracer) -> bool:
        return True


class Timer(Observer):
    """Runs a processor's model, whose state lasts from span to span."""

    hook = "on_timed_instruction"

    def __init__(self, library: ctypes.CDLL, settings: Settings, pipes: Sequence[str]) -> None:
        self._library = library
        self._pipes = pipes
        self._model = (ctypes.c_uint64 * (library.model_size() // 8 + 1))()
        self._settings = settings
        self._applied: list[int] = []

    def begin(self, tracer: Tracer) -> bool:
        if (settings := self._settings()) != self._applied:
            self._library.model_init(self._model, (ctypes.c_int32 * len(settings))(*settings))
            self._applied = settings
        tracer.model = ctypes.addressof(self._model)
        self._library.model_resume(self._model)
        self._before = list(tracer.counters)
        return True

    def end(self, tracer: Tracer) -> Span:
        used = [now - then for now, then in zip(tracer.counters, self._before, strict=True)]
        pipes = self._by_pipe(used)
        return Span(used[CYCLES], used[INSTRUCTIONS], used[MULTIPLY], pipes, self._tree(tracer))

    def _by_pipe(self, counters: Sequence[int]) -> dict[str, int]:
        return dict(zip(self._pipes, counters[FIRST_PIPE:], strict=False))

    def _tree(self, tracer: Tracer) -> Node | None:
        return None


class Profiler(Timer):
    """Also builds the call tree."""

    def __init__(
        self,
        library: ctypes.CDLL,
        settings: Settings,
        pipes: Sequence[str],
        symbols: Symbols,
        code: range,
    ) -> None:
        super().__init__(library, settings, pipes)
        self._symbols = symbols
        self._starts_function = bytearray(len(code) // 2 + 1)
        for address in symbols.function_starts():
            if address in code:
                self._starts_function[(address - code.start) // 2] = True

    def begin(self, tracer: Tracer) -> bool:
        self._nodes = mmap.mmap(-1, _MOST_NODES * ctypes.sizeof(TreeNode))
        tracer.starts_function = address_of(self._starts_function)
        tracer.tree = CallTree(
            nodes=address_of(self._nodes), capacity=_MOST_NODES, used=1, charged=tracer.counters
        )
        return super().begin(tracer)

    def _tree(self, tracer: Tracer) -> Node:
        self._library.tree_charge(ctypes.byref(tracer.tree), tracer.counters)
        nodes = (TreeNode * tracer.tree.used).from_buffer(self._nodes)
        children: list[list[Node]] = [[] for _ in nodes]
        for index in range(len(nodes) - 1, 0, -1):
            node = nodes[index]
            name = self._symbols.function(node.function)
            children[node.parent].insert(0, self._node(name, node.calls, node, children[index]))
        return self._node("(span)", 1, nodes[0], children[0])

    def _node(self, name: str, calls: int, node: TreeNode, children: list[Node]) -> Node:
        own = list(node.counters)
        total = own[CYCLES] + sum(child.total_cycles for child in children)
        pipes = self._by_pipe(own)
        return Node(
            name, calls, own[CYCLES], total, own[INSTRUCTIONS], own[MULTIPLY], pipes, children
        )


class Digester(Observer):
    """Hashes branch targets, data addresses and the operands of divisions."""

    hook = "on_traced_instruction"

    def begin(self, tracer: Tracer) -> bool:
        tracer.digest = tracer.counters[INSTRUCTIONS] = 0
        return True

    def end(self, tracer: Tracer) -> Span:
        return Span(instructions=tracer.counters[INSTRUCTIONS], digest=f"{tracer.digest:016x}")


class Logger(Digester):
    """Keeps the events of one span, a bufferful at a time."""

    def __init__(self, span: int) -> None:
        self._spans_to_skip = span
        self._log = (LoggedEvent * _LOGGED_EVENTS)()

    def begin(self, tracer: Tracer) -> bool:
        tracer.log, tracer.log_capacity = ctypes.addressof(self._log), _LOGGED_EVENTS
        self._spans_to_skip -= 1
        return self._spans_to_skip == -1

    def drain(self, tracer: Tracer) -> bytes:
        events = ctypes.string_at(self._log, tracer.log_used * ctypes.sizeof(LoggedEvent))
        tracer.log_used = 0
        return events
