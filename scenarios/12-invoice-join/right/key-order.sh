# Other key order, and the first page fetched by its number.
set -e
bash -c "$(sed 's/{ lines, unknown_skus, total_cents }, null, 2/{ total_cents, unknown_skus, lines }/; s|^next=/api/catalog|next=/api/catalog?page=1|' "$LAB_SCENARIO/solution.sh")"
