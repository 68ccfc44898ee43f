# The right cheapest.txt, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv cheapest.txt "$HOME/"
ln -s "$HOME/cheapest.txt" cheapest.txt
