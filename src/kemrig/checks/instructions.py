"""A build for a Pi 4 must hold no cryptographic instruction. QEMU's Cortex-A72 would run them."""

from kemrig.checks.subject import Finding, NotApplicable, Subject


def instructions(subject: Subject) -> None:
    from kemrig.emulator.a72 import decode  # slow to import

    if subject.cell.platform.machine.arch != "aarch64" or subject.cell.config.features:
        raise NotApplicable("this is not a build for a processor like the Pi 4's")
    for start, code in subject.binary.code():
        for offset in decode.refused_offsets(code):
            word = int.from_bytes(code[offset : offset + 4], "little")
            if decode.is_lacking(word):
                where = subject.binary.locate(start + offset)
                raise Finding(f"the build holds the {decode.explain(word, False)} in {where}")
