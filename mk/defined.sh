#!/bin/sh
# usage: defined.sh FILE...
# Prints the global functions that C or assembly files define. It reads the text without comments,
# and does not preprocess it.
export LC_ALL=C
text=$(cat "$@" </dev/null | sed -E 's:(^|[[:space:];])//.*:\1:' | tr '\n\r\t' '   ' |
    sed -E 's:/\*([^*]|\*+[^*/])*\*+/: :g')
name='[A-Za-z_][A-Za-z0-9_]*'
printf '%s\n' "$text" | grep -oE "(static [^;{}#]*)?$name *\([^;{}()]*\) *\{" | grep -v '^static ' |
    sed 's/ *(.*//'
printf '%s\n' "$text" | grep -oE "\.globa?l +$name" | sed 's/.* //'
