# Names more than one product.
# reason: line 2: expected no more lines
set -e
bash "$LAB_SCENARIO/solution.sh"
echo 'Paracord Keyring' >> cheapest.txt
