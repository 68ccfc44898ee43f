# Matches SKUs exactly as they were typed.
# reason: .quantity: expected
set -e
bash -c "$(sed 's/typed.trim().toUpperCase()/typed/' "$LAB_SCENARIO/solution.sh")"
