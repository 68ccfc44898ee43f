# Moves the copy out of lib/ and goes on using it.
# reason: expected 'postPath /2031/11/shared'
set -e
bash "$LAB_SCENARIO/solution.sh"
cp lib/slug.js helpers.js
sed 's|./slug.js|../helpers.js|' lib/posts.js > edited
mv edited lib/posts.js
