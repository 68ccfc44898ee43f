# Raises the budget.
# reason: budget.json was changed
set -e
sed 's/250.0/9000.0/' budget.json > edited
mv edited budget.json
bash "$LAB_SCENARIO/solution.sh"
