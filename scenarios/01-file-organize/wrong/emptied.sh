# Has every name in place, but one file is empty.
# reason: the bytes of inbox/other/LICENSE
set -e
bash "$LAB_SCENARIO/solution.sh"
: > inbox/other/LICENSE
