# Stops at the first page.
# reason: expected GET /store/page-2.html
set -e
bash -c "$(sed 's/^  page=.*/  page=/' "$LAB_SCENARIO/solution.sh")"
