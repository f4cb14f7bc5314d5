"""emu-m4 as one of pqm4's boards: when it is, and what random bytes then cost."""

import pytest
import toy_kem
import toy_sign
from support import ROOT, needs
from test_checkouts import PQAX, PQM4, toy
from toy_kem import write

import kemrig
from kemrig.core.workspace import Workspace
from kemrig.plan import Selection, planned

F4, L4 = "stm32f4discovery", "nucleo-l4r5zi"
REQUESTS, LOOP = 50, 8  # the cycles of each turn around a request


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    readme = {board: {"README.md": f"* `{board}` (default): a board\r\n"} for board in (F4, L4)}
    for name, files in {F4: PQM4 | readme[F4], L4: PQM4 | readme[L4], "pqax": PQAX}.items():
        write(write(folder / name, files) / "crypto_kem/toy/opt", toy())
    write(folder / "elsewhere/toy", toy_kem.plain())
    return folder


@pytest.mark.parametrize(
    ("workspace", "checkouts", "platform", "board"),
    [
        (F4, [], "emu-m4", F4),
        (L4, [], "emu-m4", L4),
        (L4, [F4], "emu-m4:pipeline_refill=2", L4),
        (L4, [], "emu-m4:board=none", None),
        ("pqax", [], "emu-m4", None),
        ("elsewhere", [], "emu-m4", None),
        ("elsewhere", [L4, "pqax"], "emu-m4", L4),
        ("elsewhere", [F4, L4], "emu-m4", None),
        ("elsewhere", [F4], "emu-m4: Board = NUCLEO-L4R5ZI", L4),
    ],
)
def test_every_variant_gets_the_same_board(trees, workspace, checkouts, platform, board):
    paths = [trees / "elsewhere/toy", *(trees / name / "crypto_kem/toy/opt" for name in checkouts)]
    selection = Selection(["toy"], impls=[f"toy={path}" for path in paths], platforms=[platform])
    with planned(Workspace(trees / workspace), selection) as plan:
        (chosen,) = {cell.platform for cell in plan.cells}
    assert chosen.board == board
    assert chosen.model.parameters["slow_kib"].number == (448 if board == L4 else 0)
    assert (f"pqm4's {board}" in chosen.machine.cpu) == bool(board)
    assert ("uncalibrated" in chosen.machine.cpu) == ("refill" in platform)


def test_speed_and_profile_find_the_larger_key_first_in_the_slow_ram(tmp_path, monkeypatch):
    """As on the board, all of pk is there, and sk fills the rest."""
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    monkeypatch.chdir(tmp_path)
    reads = 3000
    api = toy_sign.API.replace(" 24", " 300000").replace(" 40", " 250000")
    loop = f"for (int i = 0; i < {reads}; i++) table[0] = ((volatile IN)pk)[100 * i];"
    code = toy_sign.CODE.replace("uint8_t expected[40];", f"uint8_t expected[40]; {loop}")
    write(toy_sign.write(tmp_path, "large"), {"api.h": api, "sign.c": code})

    def verify(board):
        rows = kemrig.speed("toy", platforms=f"emu-m4:board={board}", iterations=1)
        return rows.set_index("operation")["median"]["verify"]

    slow = verify(L4)
    assert slow - verify(F4) == pytest.approx(reads, rel=0.1)
    (profile,) = kemrig.profile("toy", operations="verify", platforms=f"emu-m4:board={L4}")
    assert profile["total"] == pytest.approx(slow, abs=150)


def test_pqm4_s_code_is_built_freestanding(tmp_path):
    path = write(write(tmp_path, PQM4) / "crypto_kem/toy/m4f", toy("!__STDC_HOSTED__"))
    rows = kemrig.speed(impls=f"toy={path}", platforms="emu-m4", iterations=1)
    assert set(rows["variant"]) == {"m4f"}


@pytest.mark.parametrize("compiler", ["zig", pytest.param("gcc", marks=needs("arm-none-eabi-gcc"))])
def test_random_bytes_cost_what_they_do_in_pqm4(tmp_path, monkeypatch, compiler):
    monkeypatch.setenv("KEMRIG_BUILD_DIR", str(ROOT / "build"))
    monkeypatch.chdir(tmp_path)
    lengths = {"none": 0, "word": 4, "seed": 32, "bulk": 200}
    for name, length in lengths.items():
        draws = f"for (int i = 0; i < {length and REQUESTS}; i++) randombytes(more, {length});"
        first = "randombytes(sk, 32);"
        kem = toy_kem.KEM.replace(first, f"unsigned char more[200]; {draws} {first}")
        write(tmp_path / name, toy_kem.plain(**{"kem.c": kem}))
    imitating = f"emu-m4:board={F4}"
    rows = kemrig.speed(
        "toy",
        impls=[f"toy={name}" for name in lengths],
        platforms=["emu-m4", imitating],
        compilers=compiler,
        iterations=1,
    )
    cycles = rows[rows.operation == "keypair"].set_index(["platform", "variant"])["median"]

    def cost(platform, name):
        return (cycles[platform, name] - cycles[platform, "none"]) / REQUESTS

    for name in ("word", "seed", "bulk"):
        expected = LOOP + 50 + 54 * lengths[name] / 4
        assert cost(imitating, name) == pytest.approx(expected, rel=0.06)
        assert cost("emu-m4", name) < 0.6 * expected
