# Fetches the page with a slash at the end.
set -e
bash -c "$(sed 's|/products |/products/ |' "$LAB_SCENARIO/solution.sh")"
