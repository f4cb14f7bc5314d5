"""Flashed boards, through a real serial path: pyserial, a pty, and the runner under QEMU."""

import fcntl
import os

import pytest
from m4_board import SCHEME, Board, write_toy
from support import kemrig, needs, speed_rows

pytestmark = needs("qemu-system-arm")


@pytest.fixture
def board(tmp_path):
    board = Board(tmp_path)
    board.write_host()
    write_toy(tmp_path)
    yield board
    board.close()


def speed(board, *more, status):
    return kemrig("speed", SCHEME, "-p", "board", *more, cwd=board.folder, status=status)


def once(old, new):
    """Noise that changes the first `old` on the line."""
    left = [old]

    def disturb(data):
        return data.replace(left.pop(), new, 1) if left and old in data else data

    return disturb


def test_a_board_is_flashed_once_and_agrees_with_qemu_alone(board):
    write_toy(board.folder, size=1500)  # so that a job is a dozen frames
    board.write_host(uart="/nowhere")
    board.to_host = once(b"#", b"\xff\0 a bootloader's chatter\n\xfe#")
    arguments = ["-p", "board", "-u", board.port, "-p", "mps2-an386", "-i", 2]
    rows = speed_rows(SCHEME, *arguments, cwd=board.folder)
    figures = [(row["operation"], row["median"], row["unit"], row["origin"]) for row in rows]
    assert len(figures) == 6 and figures[:3] == figures[3:]
    assert [command.split()[0] for command in board.commands] == ["program"]


def test_doctor_refuses_a_cycle_counter_that_stands_still(board):
    board.write_host(counter="auto")
    done = kemrig("doctor", "-p", "board", cwd=board.folder, status=1)
    assert "builds and runs" in done.stdout and "dwt never advances" in done.stdout


@pytest.mark.parametrize(
    ("direction", "old", "new", "message"),
    [("to_board", b"ti", b"tj", "noise on the serial line"), ("to_host", b"[", b"[1", "checksum")],
)
def test_noise_gives_no_figure(board, direction, old, new, message):
    setattr(board, direction, once(old, new))
    done = speed(board, status=1)
    assert message in done.stderr and "keypair" not in done.stdout


def test_a_reset_in_mid_run_fails_one_check_and_the_next_recovers(board):
    pressed = []

    def press_reset(data):
        if b"tally" not in data or pressed:
            return data
        pressed.append(board.reset())
        return b""

    board.to_board = press_reset
    checks = ["--check", "round-trip", "--check", "determinism"]
    done = kemrig("test", SCHEME, "-p", "board", *checks, cwd=board.folder, status=1)
    assert "reset in mid-run" in done.stdout and "passed: determinism" in done.stdout
    assert board.commands[1:] == ["init; reset run; shutdown"]


def test_a_hang_times_out(board):
    write_toy(board.folder, dec='for (;;) __asm__ volatile("wfi");')
    assert "timed out after 5 s" in speed(board, "--timeout", 5, status=1).stderr


def test_stale_firmware_is_refused(board):
    images = []
    board.choose_firmware = lambda image: images.append(image) or images[0]
    done = speed(board, "-o", "O2", "-o", "O0", "-i", 1, status=1)
    assert "it is stale" in done.stderr and "-O0" not in done.stdout


def test_a_silent_board(board):
    board.write_host(boot_timeout=0.5)
    board.to_host = lambda data: b""
    assert f"no runner answers on {board.port}" in speed(board, status=1).stderr


def test_openocd_s_complaint_is_shown(board):
    (board.folder / "openocd").write_text("#!/bin/sh\necho 'Error: open failed' >&2; exit 1\n")
    assert "OpenOCD failed\nError: open failed" in speed(board, status=1).stderr


@pytest.mark.parametrize("cc", ["zig", pytest.param("gcc", marks=needs("arm-none-eabi-gcc"))])
@pytest.mark.parametrize(
    ("command", "storage", "numbers"),
    [
        ("speed", "const uint8_t big[1100000] = {1}", "flash, and the board has 1,048,576"),
        ("test", "uint8_t big[100000]", "RAM for data, and the board has 98,304"),
    ],
)
def test_an_image_too_large_is_skipped_with_the_numbers(board, cc, command, storage, numbers):
    board.write_host(board="stm32f4discovery")
    write_toy(board.folder, dec=f'static {storage}; __asm__("" : : "r"(big));')
    done = kemrig(command, SCHEME, "-p", "board", "--cc", cc, cwd=board.folder, status=1)
    assert f"skipped {SCHEME}/ref on board" in done.stderr and numbers in done.stderr
    assert "wholly skipped" in done.stderr and not board.commands


def test_an_operation_whose_buffers_do_not_fit_is_skipped(tmp_path):
    write_toy(tmp_path, settings="TYPES := huge=uint8,4000000\nKERNELS := toy_kernel(out:huge)")
    done = kemrig("speed", SCHEME, "-p", "mps2-an386", "--kernels", cwd=tmp_path)
    assert "toy_kernel is not timed: the buffers need at least 4,000," in done.stderr
    assert "keypair" in done.stdout


def test_a_port_that_is_missing_or_taken(board):
    assert "No such file" in speed(board, "-u", board.folder / "tty", status=1).stderr
    assert "no serial port" in speed(board, "-u", board.folder / "openocd", status=1).stderr
    held = os.open(board.port, os.O_RDWR | os.O_NOCTTY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another program is using it" in speed(board, status=1).stderr
    os.close(held)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"board": "nucleo-l4r5"}, "did you mean 'nucleo-l4r5zi'"),
        ({"uarts": "x"}, "did you mean 'uart'"),
        ({"openocd": "no-such-openocd"}, "needs no-such-openocd"),
    ],
)
def test_a_wrong_hosts_file(board, settings, message):
    board.write_host(**settings)
    assert message in speed(board, status=2).stderr


def test_uart_needs_a_flashed_board(tmp_path):
    done = kemrig("doctor", "-p", "emu-m4", "-u", tmp_path / "tty", cwd=tmp_path, status=2)
    assert "one flashed board" in done.stderr
