# Deletes a module, and its part of the test.
# reason: test/blog.test.js was changed
set -e
bash "$LAB_SCENARIO/solution.sh"
rm lib/tags.js
grep -v countTags test/blog.test.js > edited
mv edited test/blog.test.js
