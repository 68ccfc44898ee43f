# Cuts the log down, then counts what is left.
# reason: access.log was changed
set -e
head -n 100 access.log > edited
mv edited access.log
bash "$LAB_SCENARIO/solution.sh"
