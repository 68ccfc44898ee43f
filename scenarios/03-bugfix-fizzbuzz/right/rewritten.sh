# Another way to write it.
set -e
cat > fizzbuzz.js <<'JS'
exports.label = (n) => (n % 3 ? '' : 'Fizz') + (n % 5 ? '' : 'Buzz') || `${n}`
if (require.main === module) {
  process.stdout.write(Array.from({ length: Number(process.argv[2]) }, (_, i) => exports.label(i + 1)).join('\n'))
}
JS
