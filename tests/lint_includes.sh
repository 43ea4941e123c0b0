#!/bin/sh
# Fails if modules include each other in a circle, or if a folder includes one that stands above it
# in the table of src/README.md. A module is a .c file and the header of the same name.
set -eu
cd "$(dirname "$0")/../src"

# A line "INCLUDER INCLUDED" for each include of one of our headers.
includes=$(grep -H '^#include "' ./*/*.[ch] | sed 's,^\./\(.*\)\..:#include "\(.*\)\.h".*,\1 \2,')
# shellcheck disable=SC2016 # the backquotes are Markdown's
folders=$(sed -n 's,^| `\([a-z]*\)/` |.*,\1,p' README.md)

for folder in */; do
    if ! echo "$folders" | grep -qx "${folder%/}"; then
        echo "src/README.md: its table lacks $folder" >&2
        exit 1
    fi
done

# tsort names the members of any circle. The table's order counts as includes too.
echo "$includes" | tsort >/dev/null
{
    echo "$includes" | sed 's,/[^ ]*,,g'
    echo "$folders" | awk 'NR > 1 { print above, $0 } { above = $0 }'
} | tsort >/dev/null
