"""Which processor the code is for, and which of its optional instructions it uses."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass

from kemrig.building.compilers import ARMV7EM
from kemrig.core.workspace import TREE
from kemrig.variants.dropin.survey import Survey
from kemrig.variants.dropin.text import read

_SIGNS = {
    "x86_64": r"[<\"](?:[a-z]mm|x86)intrin\.h|%[xyz]mm\d|%r[sd]i\b|\.intel_syntax",
    "aarch64": r"[<\"]arm_neon\.h|\bv\d+\.(?:16[bB]|8[hH]|4[sS]|2[dD])\b|\b(?:ldp|stp)\s+[xdq]\d",
    ARMV7EM: r"\.thumb\b|\.syntax\s+unified|\.cpu\s+cortex-m|\b(?:smlabb|pkhbt|uadd16)\b",
}
_SUPERCOP_NAMES = {"amd64": "x86_64", "aarch64": "aarch64"}

# Each feature, as /proc/cpuinfo names it, and what gives its use away.
_X86 = {
    "ssse3": r"_mm_(?:shuffle_epi8|mulhrs|alignr|abs|sign)",
    "sse4_1": r"_mm_(?:mullo_epi32|blend|cvtep[iu]\d+_epi|m(?:in|ax)_ep[iu]32|extract)",
    "avx2": r"_mm256_|__m256|ymm\d",
    "avx512f": r"_mm512_|zmm\d",
    "avx512bw": r"_mm512_\w+_ep[iu](?:8|16)\b",
    "bmi1": r"tzcnt|_bextr_|_blsr_",
    "bmi2": r"pext(?:_u|q?\s)|pdep|mulx|bzhi",
    "popcnt": r"popcnt",
    "aes": r"aesenc",
    "pclmulqdq": r"clmul",
}
_ARM = {
    "aes": r"\bvaeseq_|\baese\s",
    "sha2": r"\bvsha256h|\bsha256h\s",
    "sha512": r"\bvsha512h|\bsha512h\s",
    "sha3": r"\bveor3q_|\beor3\s",
}


@dataclass(frozen=True)
class Processor:
    arch: list[str]  # empty for portable code
    needs: list[str]


def _x86_features(options: Iterable[str]) -> set[str]:
    """The features that these -m options turn on."""
    pairs = re.findall(r"(\w+)=(\w\S*)", read(TREE / "mk" / "x86_features.mk").split(":=")[1])
    names = {option: name for name, option in pairs}
    return {names.get(option, option) for option in options}


def processor_of(survey: Survey, declared: Set[str]) -> Processor:
    """`declared` are the features that a META.yml requires."""
    code = "\n".join(file.certain for file in survey.certainly_compiled())
    arch = [name for name, sign in _SIGNS.items() if re.search(sign, code)][:1]
    if arch == ["x86_64"] or declared & _X86.keys() - _ARM.keys():
        asked = _x86_features(survey.make.machine_flags) | set(declared)
        needs = [name for name, sign in _X86.items() if name in asked or re.search(sign, code)]
        return Processor(["x86_64"], needs)
    if arch == ["aarch64"] or "asimd" in declared:
        needs = [name for name, sign in _ARM.items() if name in declared or re.search(sign, code)]
        return Processor(["aarch64"], needs)
    listing = survey.directory / "architectures"
    if not arch and listing.is_file():
        names = re.findall(r"\w+", read(listing))
        arch = [_SUPERCOP_NAMES.get(name, name) for name in names]
    return Processor(arch, [])
