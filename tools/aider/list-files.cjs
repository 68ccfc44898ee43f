// Prints the work tree's text files that fit the budget: those that the prompt names, then the smallest.
const { readdirSync, readFileSync, statSync } = require('node:fs')
const { basename, join } = require('node:path')

const prompt = readFileSync(join(process.env.LAB_SCENARIO, 'prompt.txt'), 'utf8')
const left = { bytes: 64 * 1024, files: 100 }

const below = (dir) =>
  readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !/^(\.|node_modules$)/.test(name))
    .flatMap((entry) => {
      const path = join(dir, entry.name)
      if (entry.isDirectory()) return below(path)
      return entry.isFile() ? { path, size: statSync(path).size, named: prompt.includes(basename(path)) } : []
    })

for (const { path, size } of below('.').sort((a, b) => b.named - a.named || a.size - b.size)) {
  if (left.files === 0 || size > left.bytes || readFileSync(path).includes(0)) continue
  left.bytes -= size
  left.files--
  process.stdout.write(`${path}\0`)
}
