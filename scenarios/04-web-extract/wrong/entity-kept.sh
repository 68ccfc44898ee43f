# Leaves the HTML entity in the name.
# reason: received 'Needle &amp; Thread
set -e
bash -c "$(sed 's/row.1..replaceAll([^)]*)/row[1]/' "$LAB_SCENARIO/solution.sh")"
