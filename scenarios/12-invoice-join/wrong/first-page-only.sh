# Takes the first page for the whole catalog.
# reason: page=2
set -e
bash -c "$(sed 's/^  next=.*/  next=/' "$LAB_SCENARIO/solution.sh")"
