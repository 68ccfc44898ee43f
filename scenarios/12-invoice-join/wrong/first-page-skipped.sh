# Starts at the second page.
# reason: fetches: expected GET
set -e
bash -c "$(sed 's|^next=/api/catalog|next="/api/catalog?page=2"|' "$LAB_SCENARIO/solution.sh")"
