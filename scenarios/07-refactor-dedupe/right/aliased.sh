# Keeps the local name, and imports without the extension.
set -e
bash "$LAB_SCENARIO/solution.sh"
sed 's/{ slugify }/{ slugify: tagKey }/; s/slugify(/tagKey(/; s/slug\.js/slug/' lib/tags.js > edited
mv edited lib/tags.js
