"""Groups of calls that differ only in their secrets. Nothing observable may tell them apart."""

from dataclasses import replace

from kemrig.calls import Case
from kemrig.checks.behaviour import altered
from kemrig.checks.subject import Subject


def public_part(pk: bytes, sk: bytes) -> range:
    """Where a secret key holds a copy of its public key, if it does."""
    start = sk.find(pk)
    return range(start, start + len(pk)) if start >= 0 else range(0)


def indistinguishable(subject: Subject) -> list[list[Case]]:
    keypair, enc, dec = subject.kem
    ours, theirs = subject.sessions
    seeds = subject.seeds("secrets", 8 if subject.deep else 3)

    # Another key's secrets, around our public key, on which timing may depend.
    public = public_part(ours["pk"], ours["sk"])
    other_sk = theirs["sk"][: public.start] + ours["sk"][public.start : public.stop]
    other_sk += theirs["sk"][public.stop :]
    if "checks-keys" in subject.cell.variant.words("SCHEME_TRAITS"):
        hashed = public.stop + 32  # the public key's hash, which such a scheme compares
        other_sk = other_sk[: public.stop] + ours["sk"][public.stop : hashed] + other_sk[hashed:]

    ct, sk = ours["ct"], ours["sk"]
    decapsulations = {
        "of a valid ciphertext": (ct, sk),
        "of one altered at its start": (altered(ct, 0, 0x01), sk),
        "of one altered at its end": (altered(ct, len(ct) - 1, 0x01), sk),
        "of another key's ciphertext": (theirs["ct"], sk),
        "with another secret key": (ct, other_sk),
    }
    groups = [
        [Case(keypair, f"with seed {seed}", seed=seed) for seed in seeds],
        [Case(enc, f"with seed {seed}", {"pk": ours["pk"]}, seed) for seed in seeds],
        [Case(dec, label, {"ct": c, "sk": s}) for label, (c, s) in decapsulations.items()],
    ]
    return [
        [
            replace(case, before=("declassify replay" if position else "declassify record",))
            for position, case in enumerate(group)
        ]
        for group in groups
    ]
