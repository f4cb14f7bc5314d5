"""An out-of-order AArch64 core, as pipelines/out_of_order/ models it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from kemrig.core.errors import UsageError
from kemrig.emulator.cores.core import Basis, Core, Parameter, Value

# In the order of `struct parameters` in model.c.
PARAMETERS = {
    "decode_width": Parameter(1, 255, "instructions decoded a cycle"),
    "dispatch_width": Parameter(1, 255, "micro-ops dispatched a cycle"),
    "rename_width": Parameter(1, 255, "64-bit vector results renamed a cycle"),
    "reorder_buffer": Parameter(1, 255, "instructions in flight"),
    "issue_queue": Parameter(1, 64, "entries in each pipe's queue"),
    "vector_results": Parameter(2, 255, "64-bit vector results in flight"),
    "loads_in_flight": Parameter(1, 255, "loads in flight"),
    "stores_in_flight": Parameter(1, 255, "stores in flight"),
    "release_delay": Parameter(0, 255, "cycles from retirement to free resources"),
    "vector_steering": Parameter(1, 2, "among vector pipes: 1 the emptier queue, 2 alternately"),
    "integer_steering": Parameter(1, 2, "the same among other pipes"),
    "store_forwarding": Parameter(0, 255, "cycles from a store's issue to a dependent load's"),
    "split_store": Parameter(0, 255, "extra cycles for a store across a 16-byte boundary"),
    "taken_branch": Parameter(0, 255, "fetch bubbles after a taken branch"),
    "misprediction": Parameter(0, 255, "cycles from a mispredicted branch to the next dispatch"),
    "data_miss": Parameter(0, 255, "extra latency of a load that misses the L1 cache"),
    "code_miss": Parameter(0, 255, "fetch stall for a miss in the L1 instruction cache"),
}

# The sizes of the model's arrays.
_MOST_PIPES, _MOST_GROUPS, _MOST_MEMBERS, _MOST_CACHE_LINES = 13, 8, 6, 4096


class Group(NamedTuple):
    """Pipes of which any may take a micro-op. Groups may overlap."""

    name: str
    pipes: tuple[str, ...]
    steering: Literal["integer_steering", "vector_steering"]  # the parameter that picks one


class Cache(NamedTuple):
    kilobytes: int
    ways: int
    basis: Basis


@dataclass(frozen=True, eq=False, kw_only=True)
class OutOfOrderCore(Core):
    instruction_set = "aarch64"
    pipeline = "out_of_order"
    known_parameters = PARAMETERS

    board: str  # one that has this core, with these extensions
    flags: str  # for the compiler
    extensions: frozenset[Literal["aes", "sha2"]]  # beyond Armv8.0 with CRC32
    groups: tuple[Group, ...]
    fetch_bytes: Value
    line_bytes: Value
    data_cache: Cache
    code_cache: Cache

    def __post_init__(self) -> None:
        """Refuses what would overrun the model's arrays."""
        self._require(len(self.pipes) <= _MOST_PIPES, f"at most {_MOST_PIPES} pipes")
        self._require(len(self.groups) <= _MOST_GROUPS, f"at most {_MOST_GROUPS} groups")
        for group in self.groups:
            fits = 1 <= len(group.pipes) <= _MOST_MEMBERS
            self._require(fits, f"1 to {_MOST_MEMBERS} pipes in the group {group.name}")
        for cost in self.costs.values():
            self._require(cost.pipe in self.routes, f"a pipe or a group named {cost.pipe}")
        for size in (self.fetch_bytes, self.line_bytes):
            self._require(size.number.bit_count() == 1, "a power of two bytes to a line or fetch")
        for cache in (self.data_cache, self.code_cache):
            sets = self._sets(cache)
            self._require(sets.bit_count() == 1, "a power of two sets in each cache")
            fits = sets * cache.ways <= _MOST_CACHE_LINES
            self._require(fits, f"at most {_MOST_CACHE_LINES} lines in each cache")

    def _require(self, holds: bool, what: str) -> None:
        if not holds:
            raise UsageError(f"the {self.name} cannot be modelled", f"give it {what}")

    def _sets(self, cache: Cache) -> int:
        return cache.kilobytes * 1024 // (self.line_bytes.number * cache.ways)

    @cached_property
    def routes(self) -> dict[str, int]:
        """The model's numbers for the pipes, and then for the groups."""
        names = [*self.pipe_names, *(group.name for group in self.groups)]
        return {name: number for number, name in enumerate(names)}

    def settings(self, overrides: Mapping[str, int]) -> list[int]:
        values = self._values(overrides)
        pipes = []
        for pipe in self.pipes:
            pipes += [pipe.intake, self.routes[pipe.shares_intake_of or pipe.name]]
        groups = []
        for group in self.groups:
            members = [self.routes[name] for name in group.pipes]
            groups += [values[group.steering], len(members), *_padded(members, _MOST_MEMBERS)]
        return [
            *values.values(),
            self.fetch_bytes.number.bit_length() - 1,
            self.line_bytes.number.bit_length() - 1,
            *(self._sets(self.data_cache), self.data_cache.ways),
            *(self._sets(self.code_cache), self.code_cache.ways),
            len(self.pipes),
            self.routes[self.multiplier],
            *_padded(pipes, 2 * _MOST_PIPES),
            *_padded(groups, (2 + _MOST_MEMBERS) * _MOST_GROUPS),
        ]


def _padded(numbers: list[int], length: int) -> list[int]:
    return numbers + [0] * (length - len(numbers))
