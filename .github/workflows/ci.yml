name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    container: golang:1.24-bookworm # Debian serves arm64 packages; Go builds actionlint
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update -qq && apt-get install -y -qq python3-venv
      # The checkout is the runner's, and the container's user is root. Git checks a clone's
      # source under the name of its .git.
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          git config --global --add safe.directory "$GITHUB_WORKSPACE/.git"
      - run: make check

  matrix:
    runs-on: ubuntu-24.04
    container: buildpack-deps:bookworm
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update -qq && apt-get install -y -qq python3-venv
      - run: make packages arm64-valgrind
      - run: >-
          ./test.py --matrix -p emu-a72 -p emu-m4 -p native --timeout 600
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit-${{ matrix.shard }}
          path: junit.xml

  arm:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq python3-venv valgrind clang
      - run: sudo sysctl kernel.perf_event_paranoid=2
      - run: make venv && .venv/bin/kemrig speed
      - run: ./test.py -p native --cc gcc --cc clang --sanitize --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit-arm
          path: junit.xml

  macos:
    runs-on: macos-15 # Apple silicon
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: /usr/bin/python3 speed.py # Apple's 3.9, which must hand over to a newer Python
      - run: ./speed.py ntrulpr761 --cc zig
      - run: ./test.py sntrup761 ml-kem-768 -p native --cc clang --cc zig --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit-macos
          path: junit.xml
