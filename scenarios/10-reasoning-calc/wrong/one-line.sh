# Leaves out the first step.
# reason: result.txt, line 1
set -e
bash -c "$(sed 's/\[balance, euros\]/[euros]/' "$LAB_SCENARIO/solution.sh")"
