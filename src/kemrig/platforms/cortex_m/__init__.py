"""Cortex-M platforms: the embedded emulator, QEMU's board, and flashed boards."""
