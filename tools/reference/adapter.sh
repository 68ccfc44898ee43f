#!/usr/bin/env bash
set -eu

# The solution covers the whole conversation.
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then exit 0; fi
exec "$BASH" "$LAB_SCENARIO/solution.sh"
