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
      - run: ./test.py -p native --cc gcc --cc clang --sanitize --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit-arm
          path: junit.xml
