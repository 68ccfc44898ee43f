# Sorts the days the wrong way round.
# reason: $.top_day: expected
set -e
bash -c "$(sed 's/b\[1\] - a\[1\]/a[1] - b[1]/' "$LAB_SCENARIO/solution.sh")"
