#!/bin/sh
# venv.sh STAMP [EXTRAS]: installs kemrig into .venv, unless this very pyproject.toml is there.
# A .venv that is too old or broken is made anew. PYTHON names the interpreter to make it with.
set -eu
stamp=.venv/$1
extras=${2:-}

is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

# macOS's python3 is 3.9, and a newer one often has only its versioned name.
candidates() {
    echo python3
    echo "$PATH:/opt/homebrew/bin:/usr/local/bin" | tr : '\n' | while read -r directory; do
        for path in "$directory"/python3.[1-9][0-9]; do echo "$path"; done
    done
}

find_python() {
    if [ -n "${PYTHON:-}" ]; then echo "$PYTHON"; else candidates; fi | while read -r python; do
        if is_recent "$python"; then echo "$python"; fi
    done | sed -n 1p
}

if is_recent .venv/bin/python; then
    if cmp -s pyproject.toml "$stamp"; then exit 0; fi
fi

if ! { is_recent .venv/bin/python && .venv/bin/python -m pip --version >/dev/null 2>&1; }; then
    python=$(find_python)
    if [ -z "$python" ]; then
        found=$("${PYTHON:-python3}" --version 2>/dev/null) || found="not there"
        echo "kemrig needs Python 3.11 or later, and ${PYTHON:-python3} is $found." >&2
        echo "  Install one (on macOS, \`brew install python\`), or name it in PYTHON." >&2
        exit 2
    fi
    if [ -n "$(ls -A .venv 2>/dev/null)" ] && [ ! -f .venv/pyvenv.cfg ]; then
        echo ".venv is not a virtual environment. Move it out of the way." >&2
        exit 2
    fi
    # An active .venv may be where that Python was found.
    python=$("$python" -c 'import os, sys; print(os.path.realpath(sys.executable))')
    rm -rf .venv
    trap '[ -f "$stamp" ] || rm -rf .venv' EXIT
    trap 'exit 130' HUP INT TERM
    if ! "$python" -m venv .venv >&2; then
        echo "$python cannot make a virtual environment. On Debian, install python3-venv." >&2
        exit 2
    fi
fi

echo "Installing kemrig$extras into .venv; the first time takes a minute or so." >&2
.venv/bin/python -m pip install --quiet --disable-pip-version-check -e ".$extras" >&2
cp pyproject.toml "$stamp"
