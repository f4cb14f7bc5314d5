"""The checks that only a KEM has, in the order in which they run."""

from kemrig.checks.kem import edge, key_checks, keys, known_answers, rejection, round_trip
from kemrig.checks.subject import Check

CHECKS: dict[str, Check] = {
    "round-trip": round_trip.round_trip,
    "known-answers": known_answers.known_answers,
    "reference": round_trip.same_as_reference,
    "rejection": rejection.rejection,
    "edge-keys": edge.edge_keys,
    "key-checks": key_checks.key_checks,
    "malformed-keys": keys.malformed_keys,
}
