"""Reading vector files and matching them with schemes. Nothing here is built."""

import json
from pathlib import Path

import pytest

from kemrig.checks.vectors import Vectors, acvp, rsp
from kemrig.checks.vectors.values import MOST_BYTES, read_text
from kemrig.core.errors import UsageError
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, planned

SIZES = {"seed": 48, "pk": 800, "sk": 1632, "ct": 768, "ss": 32}  # of kyber512 and ml-kem-512


def records(count):
    fields = "".join(f"{name} = {'AB' * size}\n" for name, size in SIZES.items())
    return "".join(f"count = {n}\n{fields}\n" for n in range(count))


@pytest.fixture(scope="module")
def plan():
    schemes = ("ml-kem-512", "kyber512", "lightsaber")
    selection = Selection(schemes=schemes, variants=("ref",), platforms=("emu-a72",))
    with planned(Workspace(), selection) as plan:
        yield plan


def served(plan, path, text):
    path.write_text(text)
    vectors = Vectors.matched([path], plan, ())
    return [cell.variant.scheme for cell in plan.cells if vectors.arguments(cell.variant)]


@pytest.mark.parametrize(
    ("name", "header", "scheme"),
    [
        ("a.rsp", "# Kyber512\n", "kyber512"),
        ("kyber512.rsp", "# ML-KEM-512\n", "ml-kem-512"),
        ("kat_MLKEM_512.rsp", "", "ml-kem-512"),
        ("kyber512.rsp", "# made last week\n", "kyber512"),
    ],
)
def test_a_file_serves_the_scheme_that_it_names(plan, tmp_path, name, header, scheme):
    assert served(plan, tmp_path / name, header + records(1)) == [scheme]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (records(1), "has the sizes of kyber512 and ml-kem-512"),
        ("# Kyber512-90s\n" + records(1), "nothing for .*: its vectors are for Kyber512-90s"),
        ("# Saber\n" + records(1), "nothing for .*: its vectors are for saber"),
        ("# Kyber512\n" + records(1)[:-4], "line 7: ss has 31 bytes, and 32 in kyber512"),
        (records(2)[:-3], "line 13: ss is not whole bytes"),
        (records(2)[:-4], "line 13: ss has 31 bytes here, and 32 on line 6"),
        (records(2).rpartition("ss =")[0], "line 12: count 1 ends with no ss"),
        (records(2).replace("count = 1\n", ""), "line 8: this seed has no count"),
        ("count = 0\nseed = 00\npk =\n", "line 3: pk is empty"),
        ("", "holds no vectors"),
        ('{\n"testGroups": [', "line 2: the JSON is damaged"),
        ('{"testGroups": 3}', "not in ACVP's form"),
        ("[" * 100_000, "not in ACVP's form"),
    ],
    ids=lambda value: value if 0 < len(value) < 60 else "file",
)
def test_a_useless_file_is_refused(plan, tmp_path, text, message):
    with pytest.raises(UsageError, match=f"a.rsp.*{message}"):
        served(plan, tmp_path / "a.rsp", text)


def test_a_file_as_users_save_it_reads_the_same(tmp_path):
    path, clean = tmp_path / "a.rsp", "# Kyber512\n" + records(2)
    saved = clean.replace("AB", "ab").replace(" = ", "=\t").replace("\n", " \r\n\r\n ")
    path.write_text(saved, encoding="utf-8-sig")
    ours, theirs = rsp.parse(path, read_text(path)), rsp.parse(path, clean)
    assert (ours.header, ours.vectors) == ("Kyber512", theirs.vectors)


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "a.rsp").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(UsageError, match="over 64 MiB"):
        read_text(tmp_path / "a.rsp")


def test_vectors_need_their_check(plan):
    with pytest.raises(UsageError, match="known-answers, which is not selected"):
        Vectors.matched([Path("a.rsp")], plan, ["memory"])


def document(path, group, **test):
    body = {"vsId": 1, "testGroups": [group | {"tests": [test]}]}
    path.write_text(json.dumps([{"acvVersion": "1.0"}, body]))
    return acvp.parse(path, read_text(path))


def test_a_prompt_is_joined_with_its_results(tmp_path):
    group = {"parameterSet": "ML-KEM-512", "function": "decapsulation", "dk": "01" * 1632}
    prompt = document(tmp_path / "prompt.json", group, tcId=7, c="02" * 768)
    with pytest.raises(UsageError, match="a prompt without results"):
        acvp.sets_of([prompt])
    other = document(tmp_path / "other.json", {}, tcId=8, k="03" * 32)
    with pytest.raises(UsageError, match="tcId 7 is in only one"):
        acvp.sets_of([prompt, other])

    results = document(tmp_path / "expectedResults.json", {}, tcId=7, k="03" * 32)
    for named in ([prompt], [results], [prompt, results], [results, prompt]):
        (found,) = acvp.sets_of(named)
        (vector,) = found.vectors
        assert vector.values == {"sk": b"\1" * 1632, "ct": b"\2" * 768, "ss": b"\3" * 32}
