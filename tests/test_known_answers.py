"""Builds against vector files, and correct code that draws or reduces in its own way."""

import hashlib
import json

import mutants
import pytest
import toy_kem
from support import kemrig, needs, write_variant

import kemrig as api
from kemrig.building.build import build
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, planned
from kemrig.runner.calls import Case, call
from kemrig.runner.protocol import Runner
from tools import pqclean

pytestmark = needs("gcc")

NATIVE = ("-p", "native", "-o", "O2")
ANSWERS = (*NATIVE, "--check", "known-answers")


def exchanges(scheme, *starts):
    """Those of our reference, each after some commands for the runner's generator."""
    selection = Selection(schemes=(scheme,), variants=("ref",), platforms=("native",), opts=("O2",))
    with planned(Workspace(), selection) as plan:
        (cell,) = plan.cells
        runner = Runner(cell.platform, build(cell.variant, cell.config, cell.platform), 120)
        keypair, enc, _ = runner.operations
        pairs = [[Case(keypair, "", before=start), Case(enc, "", seed=None)] for start in starts]
        return [keys.outputs | sent.outputs for keys, sent in (call(runner, p) for p in pairs)]


def rsp_text(records):
    return "\n".join(
        f"count = {count}\n" + "".join(f"{k} = {v.hex().upper()}\n" for k, v in record.items())
        for count, record in enumerate(records)
    )


def pqclean_directory(scheme):
    try:
        return pqclean.directory(scheme)
    except pqclean.Unavailable as error:
        pytest.skip(error.cause)


def test_code_that_splits_its_draws_passes_files_of_both_kinds(tmp_path):
    seeds = [bytes([n]) * 48 for n in range(2)]
    for name, length in (("arrays", 0), ("words", 3044)):
        starts = [(f"random drbg {seed.hex()}", f"random wordwise {length}") for seed in seeds]
        made = zip(seeds, exchanges("sntrup761", *starts), strict=True)
        (tmp_path / f"{name}.rsp").write_text(rsp_text({"seed": s} | each for s, each in made))
    split = """int status = randombytes((uint8_t *)words, 44);
    status |= randombytes((uint8_t *)(words + 11), 3000);"""
    write_variant(tmp_path, "split", *mutants.drawing(split))
    selected = ("sntrup761", "--variant", "split", "--variant", "ref", *ANSWERS)
    files = ("--vectors", "arrays.rsp", "--vectors", "words.rsp")
    output = kemrig("test", *selected, *files, cwd=tmp_path).stdout
    assert output.count("checked 2 of 2 vectors in") == 4
    assert output.count("splits its randombytes calls otherwise than ref") == 1


def test_a_drop_in_is_held_to_its_own_file(tmp_path):
    """The toy's hash is the identity here, and its file comes from HQC's generator."""
    directory = tmp_path / "crypto_kem" / "toy" / "mine"
    directory.mkdir(parents=True)
    copy = f"{toy_kem.DIGEST} {{ for (int i = 0; i < 32; i++) out[i] = in[i]; }}\n"
    (directory / "api.h").write_text(toy_kem.SIZES + toy_kem.DECLARATIONS)
    (directory / "kem.c").write_text(toy_kem.KEM + copy)
    records = []
    for seed in (bytes(48), bytes(range(48))):
        stream = hashlib.shake_256(seed + b"\1").digest(64)
        key, message = stream[:32], stream[32:]
        ct = bytes(a ^ b for a, b in zip(key, message, strict=True))
        records.append({"seed": seed, "pk": key, "sk": key, "ct": ct, "ss": message})
    (directory / "toy.rsp").write_text(rsp_text(records))
    assert "checked 2 of 2 vectors" in kemrig("test", "toy", *ANSWERS, cwd=tmp_path).stdout

    records[1]["ss"] = bytes(32)
    (directory / "toy.rsp").write_text(rsp_text(records))
    done = kemrig("test", "toy", *ANSWERS, cwd=tmp_path, status=1)
    assert "toy.rsp: enc of count 1: ss byte 0 is" in done.stdout

    (directory / "toy.rsp").unlink()
    (tmp_path / "other.rsp").write_text(rsp_text([records[0] | {"pk": bytes(33)}]))
    done = kemrig("test", "toy", *NATIVE, "--check=round-trip", "--check=known-answers",
                  "--vectors", "other.rsp", cwd=tmp_path, status=2)  # fmt: skip
    assert "other.rsp, line 3: pk has 33 bytes" in done.stderr


@pytest.fixture(scope="module")
def acvp_tests():
    d, z, m = (bytes([n]) * 32 for n in (1, 2, 3))
    (made,) = exchanges("ml-kem-512", (f"random given 96 {(d + z + m).hex()}",))
    assert made["pk"][-32:] == hashlib.sha3_512(d + b"\2").digest()[:32]  # rho, in FIPS 203
    assert made["sk"][-32:] == z
    ek, dk, c, k = (value.hex() for value in made.values())
    return [
        ("keyGen", {"d": d.hex(), "z": z.hex(), "ek": ek, "dk": dk}),
        ("encapsulation", {"ek": ek, "m": m.hex(), "c": c, "k": k}),
        ("decapsulation", {"dk": dk, "c": c, "k": k}),
        ("encapsulationKeyCheck", {"ek": ek, "testPassed": True}),
        ("encapsulationKeyCheck", {"ek": "ffff" + ek[4:], "testPassed": False}),
    ]


def write_acvp(path, tests):
    groups = [
        {"parameterSet": "ML-KEM-512", "function": function, "tests": [test | {"tcId": number}]}
        for number, (function, test) in enumerate(tests, 1)
    ]
    path.write_text(json.dumps({"algorithm": "ML-KEM", "testGroups": groups}))
    return path


def test_acvp_vectors_pass_and_fail(tmp_path, acvp_tests):
    path = write_acvp(tmp_path / "a.json", acvp_tests)
    selected = ("ml-kem-512", "--variant", "ref", *ANSWERS, "--vectors", path)
    assert "checked 5 of 5 vectors" in kemrig("test", *selected).stdout

    function, valid = acvp_tests[3]
    write_acvp(path, [*acvp_tests, (function, valid | {"testPassed": False})])
    output = kemrig("test", *selected, status=1).stdout
    assert "tcId 6: it accepts this invalid key" in output and f"--vectors {path}" in output

    function, test = acvp_tests[2]
    write_acvp(path, [(function, test | {"k": "00" * 32})])
    with pytest.raises(api.PartialFailure, match="dec of tcId 1: ss byte 0"):
        api.test("ml-kem-512", variants="ref", platforms="native", opts="O2",
                 checks="known-answers", vectors=path)  # fmt: skip


def test_code_with_no_key_check_gets_a_note(tmp_path, acvp_tests):
    impl = f"ml-kem-512={pqclean_directory('ml-kem-512')}"
    path = write_acvp(tmp_path / "a.json", acvp_tests)
    output = kemrig(
        "test", "--impl", impl, "--variant", "clean", *ANSWERS, "--vectors", path
    ).stdout
    assert "the code has no such check" in output and "checked 3 of 5 vectors" in output


def test_misfiled_code_is_told_its_scheme():
    impl = f"kyber512={pqclean_directory('ml-kem-512')}"
    done = kemrig("test", "--impl", impl, "--variant", "clean", *ANSWERS, status=1)
    assert "gives the known answer of ml-kem-512" in done.stdout


def test_hqc_has_its_own_generator():
    done = kemrig("test", "--impl", f"hqc-128={pqclean_directory('hqc-128')}", *ANSWERS)
    assert "passed: known-answers" in done.stdout


@pytest.mark.parametrize(("offset", "status"), [(4591, 0), (4590, 1)])
def test_a_drop_in_s_kernel_is_compared_modulo_q(tmp_path, offset, status):
    directory = tmp_path / "crypto_kem" / "ntrulpr761" / "lazy"
    kemrig("export", "ntrulpr761", "ref", directory, cwd=tmp_path)
    (directory / "config.mk").write_text("KERNELS := rq_mul_small=lazy\n")
    (directory / "lazy.c").write_text(f"""#include <stdint.h>
void lazy(int16_t *h, const int16_t *f, const int8_t *g)
{{
    int32_t product[2 * 761] = {{0}};
    for (int i = 0; i < 761; i++)
        for (int j = 0; j < 761; j++)
            product[i + j] += f[i] * g[j];
    for (int i = 2 * 761 - 2; i >= 761; i--) {{
        product[i - 761] += product[i];
        product[i - 760] += product[i];
    }}
    for (int i = 0; i < 761; i++)
        h[i] = product[i] % 4591 + {offset};
}}
""")
    selected = ("ntrulpr761", "--variant", "lazy", *NATIVE, "--check", "kernels")
    output = kemrig("test", *selected, cwd=tmp_path, status=status).stdout
    assert ("FAILED kernels: rq_mul_small" if status else "compared modulo 4591") in output
