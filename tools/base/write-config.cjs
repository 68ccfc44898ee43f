// For adapters: writes an agent's JSON config below HOME, laid over the treatment's own, and a copy for the trace.
const { existsSync, mkdirSync, readFileSync, writeFileSync } = require('node:fs')
const { basename, dirname, join } = require('node:path')

const isTable = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)

function merge(under, over) {
  if (!isTable(under) || !isTable(over)) return over ?? under
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merge(under[key], value)])),
  }
}

function treatment(path) {
  const file = join(process.env.LAB_TOOL, 'home', path)
  try {
    return existsSync(file) ? JSON.parse(new TextDecoder().decode(readFileSync(file))) : {}
  } catch (error) {
    console.error(`The tool's home/${path} has to be plain JSON, to be merged with the adapter's: ${error.message}`)
    process.exit(1)
  }
}

module.exports = function writeConfig(path, config) {
  const text = `${JSON.stringify(merge(treatment(path), config), null, 2)}\n`
  const file = join(process.env.HOME, path)
  mkdirSync(dirname(file), { recursive: true })
  for (const place of [file, join(process.env.LAB_TRACE, basename(path))]) writeFileSync(place, text)
}
