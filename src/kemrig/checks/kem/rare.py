"""Random bytes that take a KEM where thousands of ordinary exchanges would not.

Each is one stream of bytes, so it works however the code splits its requests to randombytes.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

from kemrig.checks.subject import Subject
from kemrig.primitives.operations import Operation
from kemrig.runner.calls import Case

_STORE = Path(__file__).with_name("rare_seeds.json")  # from tools/generate/rare_seeds.py

# The bits of each 32-bit word that are kept, and those that are then set.
_STREAMS = {
    "random words that often tie": (0xC000_0003, 0),
    "random bytes all 0xff": (0, 0xFFFF_FFFF),
    "random bytes all 0x00": (0, 0),
    "random words that differ only in their low bits": (0x0000_00FF, 0x7FFF_FF00),
}
_WORDS = {"0": 0x2000_0000, "1": 0x3000_0000, "2": 0}  # from which NTRU Prime draws each residue
_STREAM_BYTES = 1 << 14  # ordinary bytes follow, so that code which draws again comes to an end
# Their specifications define a key for any bytes. NTRU's does not: f = 0 has no inverse.
_ANY_BYTES_MAKE_A_KEY = r"ml-kem-\d+|kyber\d+|(light|fire)?saber|sntrup\d+|ntrulpr\d+"


def keys(subject: Subject) -> list[Case]:
    """Calls of keypair, the most telling first. enc and dec expand the same matrix again."""
    scheme, keypair = subject.cell.variant.scheme, subject.operations[0]
    stored = json.loads(_STORE.read_text(encoding="utf-8")).get(scheme, {})
    if match := re.fullmatch(r"sntrup(\d+)", scheme):
        p = int(match[1])
        cases = _redraws(keypair, p, stored.get("factor"))
        length = 8 * p  # g and f
    else:
        cases = [Case(keypair, f"with seed {n} ({label})", seed=n) for label, n in stored.items()]
        length = _STREAM_BYTES
    if re.fullmatch(_ANY_BYTES_MAKE_A_KEY, scheme):
        cases += _extremes(Case(keypair, ""), length)
    return cases


def encapsulations(subject: Subject) -> list[Case]:
    """Calls of enc, without their public key."""
    return _extremes(Case(subject.operations[1], ""), _STREAM_BYTES)


def _redraws(keypair: Operation, p: int, factor: str | None) -> list[Case]:
    """Streamlined NTRU Prime draws g again if it shares a factor with the modulus."""
    cases = []
    if factor:
        digits = factor[::-1].ljust(p, "0")
        g = b"".join(_WORDS[digit].to_bytes(4, "little") for digit in digits)
        given = (f"random given {len(g)} {g.hex()}",)
        cases.append(Case(keypair, "with a first g that is not invertible", before=given))
    return [
        *cases,
        Case(keypair, "with two g of zero first", before=_masked(0, _WORDS["0"], 8 * p)),
    ]


def _extremes(case: Case, length: int) -> list[Case]:
    return [
        replace(case, label=f"with {label}", before=_masked(*bits, length))
        for label, bits in _STREAMS.items()
    ]


def _masked(kept: int, set_bits: int, length: int) -> tuple[str]:
    return (f"random masked {kept} {set_bits} {length}",)
