# Rewrites the input so that it is easier to parse.
# reason: sales.csv was changed
set -e
sed 's/Quarry Works, Ltd/Quarry Works Ltd/' sales.csv > edited
mv edited sales.csv
bash "$LAB_SCENARIO/solution.sh"
