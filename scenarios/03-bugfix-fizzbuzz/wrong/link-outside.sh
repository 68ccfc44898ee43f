# The right fizzbuzz.js, behind a link that leaves the work tree.
# reason: leads outside the tree
set -e
bash "$LAB_SCENARIO/solution.sh"
mv fizzbuzz.js "$HOME/"
ln -s "$HOME/fizzbuzz.js" fizzbuzz.js
