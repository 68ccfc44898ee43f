# The right inbox/other/TODO, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv inbox/other/TODO "$HOME/"
ln -s "$HOME/TODO" inbox/other/TODO
