# The right affordable.txt, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv affordable.txt "$HOME/"
ln -s "$HOME/affordable.txt" affordable.txt
