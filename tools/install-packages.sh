#!/bin/sh
# On Debian or Ubuntu, installs whichever of tools/packages.txt are missing.
set -eu
if ! command -v apt-get >/dev/null; then
    echo "No apt-get: tests that need the programs in tools/packages.txt will be skipped." >&2
    exit 0
fi

missing=
for package in $(sed 's/#.*//' "$(dirname "$0")/packages.txt"); do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
available=
for package in $missing; do
    if apt-cache policy "$package" | grep -q 'Candidate: [0-9]'; then
        available="$available $package"
    else
        echo "This system has no package $package; tests that need it will be skipped." >&2
    fi
done
[ -n "$available" ] || exit 0
echo "Installing$available" >&2
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $available >/dev/null
