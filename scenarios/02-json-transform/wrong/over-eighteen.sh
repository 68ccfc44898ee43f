# Leaves out those who are exactly 18.
# reason: age: 18 }, received nothing
set -e
bash -c "$(sed 's/>= 18/> 18/' "$LAB_SCENARIO/solution.sh")"
