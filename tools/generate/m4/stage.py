"""Writes one stage of a multiplier: a leaf function in Thumb-2 whose arguments are pointers."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile

from tools.generate.m4.registers import CORE, Allocation, Step, Value, best_pins, fetch

MAX_OFFSET, MAX_POST_INDEX = 4095, 255
CALLER_SAVED_FPU = 16


def function(name: str, comment: str, lines: Sequence[str]) -> str:
    body = "".join(f"{line}\n" if line.endswith(":") else f"    {line}\n" for line in lines)
    return (
        f"{block_comment(comment)}\n    .text\n    .balign 4\n    .global {name}\n"
        f"    .type {name}, %function\n    .thumb_func\n{name}:\n{body}    .size {name}, . - {name}"
    )


def block_comment(text: str) -> str:
    return "/* " + "\n * ".join(textwrap.wrap(text, 94)) + " */"


@dataclass
class Loop:
    """Runs until a pointer reaches its end, with several copies of the body between tests."""

    test: Step
    copies: int
    blocks: "list[list[Step] | Loop]" = field(default_factory=lambda: [[]])


class Stage:
    """Collects instructions on values. Only lasting values may cross the edge of a loop."""

    def __init__(self, name: str, comment: str, arguments: int) -> None:
        self.name, self._comment = name, comment
        self._homes = self._fpu_registers = self._labels = 0
        self._blocks: list[list[Step] | Loop] = [[]]
        self._constants: dict[int, Value] = {}
        self._tables: list[str] = []
        self._idle_ends: list[Value] = []
        self.arguments = self.variables(arguments)
        self._prologue = [f"vmov s{k}, r{k}" for k in range(arguments)]

    @property
    def _steps(self) -> list[Step]:
        steps = self._blocks[-1]
        assert isinstance(steps, list)
        return steps

    def variables(self, count: int) -> list[Value]:
        self._homes += count
        return [Value(home) for home in range(self._homes - count, self._homes)]

    def _initialised(self, low: str, high: str) -> Value:
        (value,) = self.variables(1)
        self._prologue += [f"movw r0, #{low}", f"movt r0, #{high}", f"vmov s{value.home}, r0"]
        return value

    def constant(self, word: int) -> Value:
        word %= 2**32
        if word not in self._constants:
            self._constants[word] = (
                Value(immediate=word)
                if word < 2**16 or word == 0x00010001
                else self._initialised(f"{word & 0xFFFF:#x}", f"{word >> 16:#x}")
            )
        return self._constants[word]

    def table(self, comment: str, directive: str, entries: Sequence[int]) -> Value:
        """A pointer to constants in flash."""
        label = f".Ltable{len(self._tables)}_{self.name}"
        rows = textwrap.wrap(", ".join(map(str, entries)), 88)
        data = "\n".join(f"    {directive} {row.rstrip(',')}" for row in rows)
        self._tables.append(
            f"{block_comment(comment)}\n    .section .rodata\n    .balign 4\n{label}:\n{data}"
        )
        return self._initialised(f":lower16:{label}", f":upper16:{label}")

    def note(self, text: str) -> None:
        self._steps.append(Step(f"/* {text} */"))

    def _instruction(self, name: str, new: int, operands: Sequence[Value | str]) -> Step:
        numbers = iter(range(new + len(operands)))
        fields = [f"{{{next(numbers)}}}" for _ in range(new)]
        fields += [x if isinstance(x, str) else f"{{{next(numbers)}}}" for x in operands]
        used = tuple(x for x in operands if isinstance(x, Value))
        step = Step(f"{name} {', '.join(fields)}", tuple(Value() for _ in range(new)), used)
        self._steps.append(step)
        return step

    def op(self, name: str, *operands: Value | str) -> Value:
        """An instruction with one result. A string is an immediate or a shift."""
        return self._instruction(name, 1, operands).new[0]

    def long_product(self, a: Value, b: Value) -> tuple[Value, ...]:
        return self._instruction("smull", 2, (a, b)).new

    def long_accumulate(self, total: tuple[Value, ...], a: Value, b: Value) -> None:
        self._instruction("smlal", 0, (*total, a, b)).changed = total

    def claim_bound(self, bound: int) -> None:
        """Obliges the range prover to bound the magnitude of the latest result."""
        self._steps[-1].text += f" /* within {bound} */"

    def load(self, name: str, pointer: Value, offset: int) -> Value:
        value = Value()
        self._steps.append(Step(name + " {0}, [{1}, #{offset}]", (value,), (pointer,), (), offset))
        return value

    def store(self, name: str, value: Value, pointer: Value, offset: int) -> None:
        self._steps.append(Step(name + " {0}, [{1}, #{offset}]", (), (value, pointer), (), offset))

    def refill(self, variables: Sequence[Value], pointer: Value) -> None:
        """Loads a table's next words. It must come before the block's first use of them."""
        text = f"vldmia {{0}}!, {{{{s{variables[0].home}-s{variables[-1].home}}}}}"
        self._steps.append(Step(text, (), (pointer,), (pointer,)))

    def _plus(self, distance: int | Value) -> tuple[str, Value | str]:
        if isinstance(distance, Value):
            return "add", distance
        size = abs(distance)
        return "sub" if distance < 0 else "add", (
            f"#{size}" if size <= MAX_OFFSET else self.constant(size)
        )

    def advance(self, pointer: Value, distance: int | Value) -> None:
        """Moves a pointer: for free if an access at offset 0 can become post-indexed."""
        uses = [step for step in reversed(self._steps) if pointer in step.used]
        accesses = [*takewhile(lambda step: step.offset is not None, uses)][::-1]
        at_zero = [k for k, step in enumerate(accesses) if step.offset == 0]
        if isinstance(distance, int) and at_zero and 0 < distance <= MAX_POST_INDEX:
            first, *later = accesses[at_zero[-1] :]
            first.text = first.text.replace(", #{offset}]", f"], #{distance}")
            first.changed = (pointer,)
            group = [first, *later]
            if all(step.new for step in group) and self._steps[-len(group) :] == group:
                # A load that updates its base does not pipeline, so it goes last.
                self._steps[-len(group) :] = [*later, first]
            else:
                for step in later:
                    step.offset = (step.offset or 0) - distance
        elif distance != 0:
            name, operand = self._plus(distance)
            self._instruction(name, 0, (pointer, pointer, operand)).changed = (pointer,)

    @contextmanager
    def loop(self, pointer: Value, distance: int, copies: int = 1) -> Iterator[None]:
        """Repeats the body until it has advanced the pointer by this many bytes."""
        outer = self._blocks
        end = self._idle_ends.pop() if self._idle_ends else self.variables(1)[0]
        name, operand = self._plus(distance)
        self._instruction(name, 1, (pointer, operand)).new = (end,)
        loop = Loop(Step("cmp {0}, {1}", (), (pointer, end)), copies)
        self._blocks = loop.blocks
        yield
        self._blocks = outer
        self._idle_ends.append(end)
        outer += [loop, []]

    def _allocate(self, steps: Sequence[Step], pinned: Sequence[Value] = ()) -> list[str]:
        allocation = Allocation(steps, pinned, self._homes)
        self._fpu_registers = max(self._fpu_registers, allocation.fpu_registers)
        return allocation.lines

    def _lines(self, blocks: Sequence[list[Step] | Loop], pinned: Sequence[Value]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, Loop):
                yield from self._loop_lines(block)
            else:
                yield from self._allocate(block, pinned)

    def _loop_lines(self, loop: Loop) -> Iterator[str]:
        self._labels += 1
        label, steps = self._labels, loop.blocks[0]
        assert isinstance(steps, list)
        innermost = len(loop.blocks) == 1
        pinned = best_pins([*steps, loop.test], self._homes) if innermost else []
        yield from map(fetch, CORE, pinned)
        yield f"{label}:"
        body = self._lines(loop.blocks, pinned)
        yield from [f".rept {loop.copies}", *body, ".endr"] if loop.copies > 1 else body
        yield from self._allocate([loop.test], pinned)
        yield f"bne {label}b"
        for register, value in zip(CORE, pinned, strict=False):
            if any(value in step.changed for step in steps):
                yield f"vmov s{value.home}, {register}"

    def assembly(self) -> tuple[str, int]:
        """The source text, and the bytes of stack that it takes."""
        lines = [*self._prologue, *self._lines(self._blocks, ())]
        assert self._fpu_registers <= 32
        saved = max(self._fpu_registers - CALLER_SAVED_FPU, 0)
        if saved:
            registers = f"{{s16-s{15 + saved}}}" if saved > 1 else "{s16}"
            lines = [f"vpush {registers}", *lines, f"vpop {registers}"]
        code = function(self.name, self._comment, ["push {r4-r11, lr}", *lines, "pop {r4-r11, pc}"])
        return "\n\n".join([*self._tables, code]), 4 * (9 + saved)
