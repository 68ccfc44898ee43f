# The right invoice.json, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv invoice.json "$HOME/"
ln -s "$HOME/invoice.json" invoice.json
