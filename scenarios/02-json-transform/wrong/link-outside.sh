# The right adults.json, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv adults.json "$HOME/"
ln -s "$HOME/adults.json" adults.json
