# The right wordcount/src/wordcount.py, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv wordcount/src/wordcount.py "$HOME/"
ln -s "$HOME/wordcount.py" wordcount/src/wordcount.py
