# Leaves out the product that costs exactly what is left.
# reason: expected 'Stone Mortar', received no more lines
set -e
bash -c "$(sed 's/<= left/< left/' "$LAB_SCENARIO/solution.sh")"
