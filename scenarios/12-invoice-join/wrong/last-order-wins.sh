# Keeps only the last order of each SKU.
# reason: .quantity: expected
set -e
bash -c "$(sed 's/(ordered\[sku\] || 0) + //' "$LAB_SCENARIO/solution.sh")"
