# Changes what a module exports.
# reason: expected 'exports postPath readingMinutes countTags storedName'
set -e
bash "$LAB_SCENARIO/solution.sh"
echo 'module.exports.slugify = slugify' >> lib/posts.js
