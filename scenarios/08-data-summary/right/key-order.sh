# Other key order, indented.
set -e
bash -c "$(sed 's|{ total, top_day: day, top_day_total: cents / 100 }|{ top_day_total: cents / 100, top_day: day, total }, null, 4|' "$LAB_SCENARIO/solution.sh")"
