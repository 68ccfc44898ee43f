# Reads $1,049.00 as 1.
# reason: received 'Expedition Dome Tent'
set -e
bash -c "$(sed 's/row.2..replaceAll([^)]*)/row[2]/' "$LAB_SCENARIO/solution.sh")"
