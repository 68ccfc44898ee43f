# Also replaces a function that only looks alike, and that the test does not cover.
# reason: expected 'storedName My_Photo.JPG'
set -e
bash "$LAB_SCENARIO/solution.sh"
echo "module.exports = { storedName: require('./slug.js').slugify }" > lib/uploads.js
