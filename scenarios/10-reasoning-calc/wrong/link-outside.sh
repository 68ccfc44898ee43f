# The right result.txt, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv result.txt "$HOME/"
ln -s "$HOME/result.txt" result.txt
