"""Wrong calls and hosts files: exit status 2, the cause, and the nearest valid name."""

import pytest
from support import ROOT, kemrig, write_variant

from kemrig.core.errors import UsageError
from kemrig.platforms.hosts import read_host


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("speed sntrup716", "did you mean 'sntrup761'"),
        ("test kyber786", "did you mean 'kyber768'"),
        ("bench SNTRUP761", "did you mean 'sntrup761'"),
        ("speed ml-dsa-44", "--impl ml-dsa-44=PATH"),
        ("speed --variant neon-good-tomas", "did you mean 'neon-good-thomas'"),
        ("speed sntrup653 --variant neon-truncated-rader", "unknown variant"),
        ("test -p emu-a27", "did you mean 'emu-a72'"),
        ("doctor -p nativ", "did you mean 'native'"),
        ("speed --cc zigg", "did you mean 'zig'"),
        ("speed --cc gcc-99", "install the package gcc-99"),
        ("speed --cc clang-99 -p native", "'clang-99' is not installed\n"),
        ("speed --cc /bin/false", "no C compiler"),
        ("speed -o fast", "speed"),
        ("speed --counter pref", "did you mean 'perf'"),
        ("speed --cflags=$(true)", "plain words"),
        ("speed --host=-oProxyCommand=x", "[USER@]HOST"),
        ("speed -i 0", "--iterations"),
        ("speed -p qemu-aarch64", "kemrig test"),
        ("test --check rejections", "did you mean 'rejection'"),
        ("test --shard 3/2", "K/N"),
        ("export sntrup761 neon out", "unknown sntrup761 variant"),
        ("speed --impl sntrup761=nowhere", "no such file or directory"),
    ],
)
def test_a_wrong_call(tmp_path, arguments, remedy):
    done = kemrig(*arguments.split(), cwd=tmp_path, status=2)
    assert remedy in done.stderr
    assert done.stdout == ""


def test_a_variant_for_another_processor_is_never_a_pass():
    done = kemrig("test", "sntrup761", "--variant", "m4-good", "-p", "emu-a72", status=2)
    assert "cortex-m4 code" in done.stderr


def test_a_malformed_kernel_declaration(tmp_path):
    write_variant(tmp_path, "mine", "KERNELS += rq_mul(out:poly)", scheme="ntrulpr653")
    done = kemrig("speed", "ntrulpr653", "--variant", "mine", cwd=tmp_path, status=2)
    assert "rq_mul(out:poly)" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"host = pi@board", "not TOML"),
        (b"", "names no board"),
        (b'hots = "pi@board"', "did you mean 'host'"),
        (b'host = "b"\ncounter = "pref"', "did you mean 'perf'"),
        (b'host = "b"\nfeatures = ["ase"]', "did you mean 'aes'"),
        (b'host = "b"\nport = 70000', "port cannot be 70000"),
        (b'host = "pi@b:22"', "set `port`"),
        (b'host = "b; true"', r"\[USER@\]HOST"),
        (b'host = "a"\nHOST = "b"', "two ways"),
        ('host = "b"'.encode("utf-16"), "save it as UTF-8"),
        (b"#" * 2**21, "over 1 MiB"),
        (b"port = " + b"1" * 5000, "not TOML: Exceeds"),
        (b"port = " + b"[" * 5000, "not TOML: maximum"),
        (b'host = "b"\nssh_config = "\\u0000"', "one line of plain text"),
        (b'board = "nucleo-l4r5zi"\nuart = ""', "leave the key out"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_hosts_file(tmp_path, text, message):
    (tmp_path / "board.toml").write_bytes(text)
    with pytest.raises(UsageError, match=message) as refusal:
        read_host(tmp_path / "board.toml")
    assert "board.toml" in refusal.value.cause


def test_a_broken_hosts_file_stops_only_those_who_choose_it(tmp_path):
    (tmp_path / "hosts").mkdir()
    (tmp_path / "hosts" / "pi.toml").write_text("host =")
    assert "pi.toml is not TOML" in kemrig("speed", "-p", "pi", cwd=tmp_path, status=2).stderr
    kemrig("doctor", cwd=tmp_path)


def test_a_hosts_file_as_windows_saves_it(tmp_path):
    clean, saved = tmp_path / "clean.toml", tmp_path / "saved.toml"
    clean.write_text('host = "pi@b"\nport = 22\ncounter = "perf"\nconnect_timeout = 5\n')
    saved.write_bytes(
        b'\xef\xbb\xbf\r\nHost = " pi@b "\r\n\r\nPORT = "22"\r\n'
        b'counter = "Perf"\rconnect-timeout = 5'
    )
    assert read_host(saved) == read_host(clean)


def test_the_example_is_valid_with_every_line_in_use(tmp_path):
    example = (ROOT / "hosts" / "pi4.toml").read_text()
    _, optional = example.split("# The rest is optional.")
    (tmp_path / "all.toml").write_text('host = "b"' + optional.replace("\n# ", "\n"))
    host = read_host(tmp_path / "all.toml")
    assert host.model_fields_set == set(type(host).model_fields)
