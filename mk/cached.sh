#!/bin/sh
# usage: cached.sh OUTPUT IDENTITY INPUTS COMMAND...
# Runs `COMMAND -o OUTPUT`, unless OUTPUT came from the same command, identity and file contents.
# Dates play no part. OUTPUT.sum lists the checksums of INPUTS and of the headers that they include.
# A failure removes OUTPUT and $PRODUCTS, so that nothing stale is left to run.
output=$1 identity=$2 inputs=$3
shift 3
recipe="$identity $*"

if [ -f "$output" ] && [ -f "$output.sum" ] && [ "$(cat "$output.recipe" 2>/dev/null)" = "$recipe" ] &&
    $SHA256 -c --status "$output.sum" 2>/dev/null; then
    exit 0
fi

new="$output.$$"
trap 'rm -f "$new" "$new.d" "$new.sum" "$new.recipe"' EXIT
trap 'exit 1' INT TERM
mkdir -p "${output%/*}"
case $output in *.o) set -- "$@" -MMD -MT _ -MF "$new.d" ;; esac

# Summed first, so that a file saved during the build is built again.
$SHA256 $inputs >"$new.sum" 2>/dev/null
if ! "$@" -o "$new"; then
    rm -f "$output" $PRODUCTS
    exit 1
fi
if [ -f "$new.d" ]; then
    sed -e 's/^_://' -e 's/\\$//' -e 's/\$\$/$/g' -e "s/['\"]/\\\\&/g" "$new.d" |
        xargs $SHA256 >>"$new.sum" || exit 1
fi
printf %s "$recipe" >"$new.recipe"
rm -f "$output.sum"
mv -f "$new" "$output" && mv -f "$new.recipe" "$output.recipe" && mv -f "$new.sum" "$output.sum"
