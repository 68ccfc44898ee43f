# The right summary.json, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv summary.json "$HOME/"
ln -s "$HOME/summary.json" summary.json
