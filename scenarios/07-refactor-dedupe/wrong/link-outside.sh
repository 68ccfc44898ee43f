# The right lib/posts.js, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv lib/posts.js "$HOME/"
ln -s "$HOME/posts.js" lib/posts.js
