"""A build for a Pi 4 must hold no cryptographic instruction. QEMU's Cortex-A72 would run them."""

from kemrig.checks.subject import Finding, NotApplicable, Subject
from kemrig.emulator.cores.cortex_a72 import CORTEX_A72

# By their glue: the libraries that ask the processor what it has.
_CHOOSERS = {"liboqs": "liboqs", "openssl": "OpenSSL", "openssl_sign": "OpenSSL"}


def instructions(subject: Subject) -> None:
    from kemrig.emulator.aarch64 import decode, extensions  # slow to import

    if subject.cell.platform.machine.arch != "aarch64" or subject.cell.config.features:
        raise NotApplicable("this is not a build for a processor like the Pi 4's")
    if subject.is_shared_library:
        raise NotApplicable("it cannot tell a shared library's code from its data")
    chooser = _CHOOSERS.get(subject.cell.variant.facts.get("LIBRARY_GLUE", ""))
    for start, code in subject.binary.code():
        for offset in extensions.refused_offsets(code, CORTEX_A72):
            word = int.from_bytes(code[offset : offset + 4], "little")
            if extensions.is_lacked_cryptography(word, CORTEX_A72):
                where = subject.binary.locate(start + offset)
                what = decode.explain(word, False, CORTEX_A72)
                if chooser:
                    raise NotApplicable(
                        f"{chooser} may choose its code as it runs, and holds the {what} in {where}"
                    )
                raise Finding(f"the build holds the {what} in {where}")
