"""The state of the C hooks, as ctypes sees it, and their registration with Unicorn."""

import ctypes
import mmap
from ctypes import c_int32, c_int64, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from typing import Any

import unicorn
from unicorn.unicorn_py3.unicorn import uclib

from kemrig.emulator.results import WAITS

CYCLES, INSTRUCTIONS, MULTIPLY, FIRST_PIPE, COUNTERS = 0, 1, 2, 3, 16


class Stop(IntEnum):
    RUNNING = 0
    EXCEPTION = 1
    BAD_ACCESS = 2
    UNDECODED = 3
    REFUSED = 4
    LOG_FULL = 5
    MISALIGNED = 6


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class LoggedEvent(ctypes.Structure):
    _fields_ = (*_fields(c_uint32, "kind pc"), ("value", c_uint64))


class TreeNode(ctypes.Structure):
    _fields_ = (
        *_fields(c_uint32, "function parent first_child next_sibling returns_to padding"),
        ("calls", c_uint64),
        ("counters", c_uint64 * COUNTERS),
    )


class CallTree(ctypes.Structure):
    _fields_ = (
        ("nodes", c_void_p),
        *_fields(c_uint32, "capacity used current unrecorded"),
        ("charged", c_uint64 * COUNTERS),
    )


class RawTally(ctypes.Structure):
    _fields_ = (
        *_fields(c_uint32, "function pc size next"),
        ("count", c_uint64),
        *_fields(c_int64, "awaited votes"),
        ("counters", c_uint64 * COUNTERS),
        ("waits", c_uint64 * len(WAITS)),
    )


class Tallies(ctypes.Structure):
    _fields_ = (
        *_fields(c_void_p, "all first"),
        *_fields(c_uint32, "capacity used"),
        ("awaited", c_int32),
        ("charged", c_uint64 * COUNTERS),
        ("waited", c_uint64 * len(WAITS)),
    )


class Tracer(ctypes.Structure):
    _fields_ = (
        *_fields(c_void_p, "read_register write_register stop_engine"),
        *_fields(c_int32, "pc_register call_register argument_register it_register upper_register"),
        ("permissions", c_void_p),
        *_fields(c_uint64, "memory_bytes denied_page"),
        *_fields(c_void_p, "code starts_function"),
        ("code_start", c_uint64),
        *_fields(c_uint32, "stop stop_detail"),
        *_fields(c_uint64, "stop_pc stop_address"),
        *_fields(c_uint32, "last_flow last_pc last_size shadowed"),
        ("model", c_void_p),
        ("counters", c_uint64 * COUNTERS),
        ("tree", CallTree),
        ("tallies", c_void_p),
        ("digest", c_uint64),
        ("log", c_void_p),
        *_fields(c_uint32, "log_capacity log_used"),
    )

    def __init__(self, **fields: int) -> None:
        super().__init__(
            read_register=ctypes.cast(uclib.uc_reg_read, c_void_p),
            write_register=ctypes.cast(uclib.uc_reg_write, c_void_p),
            stop_engine=ctypes.cast(uclib.uc_emu_stop, c_void_p),
            **fields,
        )


def attach(state: Any, engine: "unicorn.Uc", kind: int, hook: Any, at: range | None = None) -> None:
    """Has the engine call a C function with this state: everywhere, or `at` some addresses."""
    first, last = (1, 0) if at is None else (at[0], at[-1])
    status = uclib.uc_hook_add(
        engine._uch,
        ctypes.byref(ctypes.c_size_t()),
        kind,
        ctypes.cast(hook, c_void_p),
        ctypes.byref(state),
        c_uint64(first),
        c_uint64(last),
    )
    if status:
        raise unicorn.UcError(status)


def address_of(buffer: bytearray | mmap.mmap) -> int:
    """Valid for as long as the buffer lives and keeps its size."""
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))
