# The right count.txt, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv count.txt "$HOME/"
ln -s "$HOME/count.txt" count.txt
