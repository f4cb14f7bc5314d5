"""Faults that no honest exchange shows: inexact decryption, and partial checks on keys."""

import re
import shutil

import numpy as np
import pytest
from in_process import kemrig
from support import mutated, needs, write_variant

from kemrig.checks.kem.edge import sntrup
from tools import pqclean

pytestmark = needs("gcc")

# By scheme: the slot or sources to replace, the file, a statement and its faulty twin.
FAULTS = {
    "ml-kem-512": (
        "PKE := ./fault.c",
        "mlkem/pke.c",
        '#include "pke_steps.h"',
        '#include "poly.h"\n'
        "#define poly_sub(w, product) ((product)->c[77]++, poly_sub(w, product))\n"
        '#include "pke_steps.h"',
    ),
    "lightsaber": (
        "override FAMILY_SOURCES := kem.c ./fault.c",
        "saber/pke.c",
        "(&v, 1, H2, &cm, ET)",
        "(&v, 1, H2 - 1, &cm, ET)",
    ),
    "ntruhps2048509": (
        "COEFFS := ./fault.c\nINCLUDES += $(KEMRIG)/families/ntru/ref",
        "ntru/ref/coeffs.c",
        "centred_mod3(centred_mod_q(f[i]) -",
        "centred_mod3(centred_mod_q((uint16_t)(f[i] + 1)) - 1 -",
    ),
    "sntrup653": (
        "COEFFS := ./fault.c",
        "ntruprime/ref/coeffs.c",
        "residue(3 * f[i], MOD_Q)",
        "residue(3 * f[i] + 1, MOD_Q) - 1",
    ),
    "ntrulpr653": (
        "COEFFS := ./fault.c",
        "ntruprime/ref/coeffs.c",
        "4 * WEIGHT + 1",
        "4 * WEIGHT",
    ),
}


def run(check, *selection, **options):
    return kemrig("test", *selection, "-p", "native", "--check", check, **options).stdout


@pytest.mark.parametrize("scheme", FAULTS)
def test_an_error_of_one_in_decryption_is_found(tmp_path, scheme):
    settings, path, old, new = FAULTS[scheme]
    files = {"fault.c": mutated(f"families/{path}", old, new)}
    write_variant(tmp_path, "inexact", settings, files, scheme)
    output = run("edge-keys", scheme, "--variant", "inexact", cwd=tmp_path, status=1)
    assert re.search(r"verdicts at the edge of failure are wrong; ref gets that one right", output)


def test_a_range_test_of_r_that_skips_one_coefficient_is_found(tmp_path):
    text = mutated(
        "families/ntru/ref/coeffs.c", "invalid |= large", "invalid |= large * (i != 281)"
    )
    files = {"fault.c": text}
    write_variant(tmp_path, "gap", FAULTS["ntruhps2048509"][0], files, "ntruhps2048509")
    output = run("edge-keys", "ntruhps2048509", "--variant", "gap", cwd=tmp_path, status=1)
    assert re.search(r"coefficient 281 of r at ", output)


def test_an_error_of_one_in_one_coefficient_of_sntrup_is_found(tmp_path):
    settings, path, old, _ = FAULTS["sntrup653"]
    new = "residue(3 * f[i] + (i == 1), MOD_Q) - (i == 1)"
    files = {"fault.c": mutated(f"families/{path}", old, new)}
    write_variant(tmp_path, "one", settings, files, "sntrup653")
    output = run("edge-keys", "sntrup653", "--variant", "one", cwd=tmp_path, status=1)
    assert "with a sparse f" in output and "ref gets that one right" in output


@pytest.mark.parametrize(("p", "q", "w"), [(653, 4621, 288), (761, 4591, 286), (857, 5167, 322)])
def test_a_sparse_f_puts_every_coefficient_at_both_ends(monkeypatch, p, q, w):
    reached = []

    def encoded(ring, _rng, _label, _valid, key, _r, c):
        reached.append(ring.times(3 * key[0], c, q))
        return True

    monkeypatch.setattr(sntrup, "_encoded", encoded)
    list(sntrup.every_coefficient({"P": p, "Q": q, "W": w}, np.random.default_rng(1)))
    for end in (q // 2, -(q // 2)):
        assert (np.array(reached) == end).any(axis=0).all()


def edited_pqclean(tmp_path, file, old, new, implementation="clean"):
    try:
        original = pqclean.directory("ml-kem-768", implementation)
    except pqclean.Unavailable as error:
        pytest.skip(error.cause)
    copy = shutil.copytree(original, tmp_path / "edited")
    text = (copy / file).read_text()
    assert text.count(old) == 1
    (copy / file).write_text(text.replace(old, new))
    return "--impl", f"ml-kem-768={copy}", "--variant", "edited"


def test_a_lost_low_bit_in_a_drop_in_is_found(tmp_path):
    last = "PQCLEAN_MLKEM768_CLEAN_poly_tomsg(m, &mp);"
    noise = "for (int i = 0; i < 256; i += 8) mp.coeffs[i] &= ~1;"
    selection = edited_pqclean(tmp_path, "indcpa.c", last, noise + last)
    assert "rejects a valid ciphertext" in run("edge-keys", *selection, status=1)
    assert "enc makes no modulus check" in run("key-checks", *selection)


@pytest.mark.parametrize(
    ("mend", "status", "wanted"),
    [
        ("", 1, "rejects a valid ciphertext"),
        ("for (i = 0; i < 256; i++) if (v[i] == -2497) v[i] = 832;", 0, "passed: edge-keys"),
    ],
    ids=["as-shipped", "mended"],
)
def test_pqclean_s_aarch64_code_misrounds_one_value(tmp_path, mend, status, wanted):
    last = "poly_tomsg(m, v);"
    selection = edited_pqclean(tmp_path, "indcpa.c", last, mend + last, "aarch64")
    options = ("-p", "emu-a72", "-o", "O1", "--check", "edge-keys")
    assert wanted in kemrig("test", *selection, *options, status=status).stdout


def test_a_modulus_check_of_the_first_polynomial_is_found(tmp_path):
    draw = "randombytes(coins, KYBER_SYMBYTES);"
    check = """for (int i = 0; i < 384; i += 3)
        if ((pk[i] | (pk[i + 1] & 15) << 8) >= 3329 || (pk[i + 1] >> 4 | pk[i + 2] << 4) >= 3329)
            return -1;"""
    output = run("key-checks", *edited_pqclean(tmp_path, "kem.c", draw, check + draw), status=1)
    assert re.search(r"polynomial 1 .* is accepted, but .* polynomial 0 .* is refused", output)


@pytest.mark.parametrize(
    ("old", "new", "diagnosis"),
    [
        ("SK_KEY_HASH, SEED_BYTES)", "SK_KEY_HASH, 31)", "hash check is partial: dec with byte 31"),
        ("!public_key_is_valid(pk)", "(public_key_is_valid(pk), 0)", "makes no modulus check"),
    ],
)
def test_our_own_variants_need_whole_checks(tmp_path, old, new, diagnosis):
    files = {"fault.c": mutated("families/mlkem/ml_kem.c", old, new)}
    settings = "override FAMILY_SOURCES := kem.c ./fault.c"
    write_variant(tmp_path, "lax", settings, files, "ml-kem-512")
    assert diagnosis in run("key-checks", "ml-kem-512", "--variant", "lax", cwd=tmp_path, status=1)
