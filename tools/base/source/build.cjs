// Builds the `source` in a folder as its source.json says, keeps what is shipped, and puts the programs in `bin`.
// It builds in place, since a venv cannot be moved. Both runtimes use it.
const { execFileSync, spawnSync } = require('node:child_process')
const fs = require('node:fs')
const { tmpdir } = require('node:os')
const { dirname, join } = require('node:path')

const folder = process.argv[2]
const source = join(folder, 'source')
const { build, ship, bin } = JSON.parse(fs.readFileSync(join(folder, 'source.json'), 'utf8'))
const quote = JSON.stringify

function fail(message) {
  console.log(message)
  process.exit(1)
}

/** A venv links to the Python that made it, and the `python3` on the PATH may go with the sandbox. */
function lastingPython() {
  const dir = fs.mkdtempSync(join(tmpdir(), 'python-'))
  const find = `python3 -Ic 'import os, shlex, sys; print(shlex.quote(os.path.realpath(sys.executable)))' 2>&- || true`
  const python = execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim()
  for (const name of python ? ['python', 'python3'] : [])
    fs.writeFileSync(join(dir, name), `#!/bin/sh\nexec ${python} "$@"\n`, { mode: 0o755 })
  return dir
}

function keepShipped(dir) {
  for (const name of fs.readdirSync(join(source, dir))) {
    const path = join(dir, name)
    if (ship.includes(path)) continue
    if (ship.some((shipped) => shipped.startsWith(`${path}/`))) keepShipped(path)
    else fs.rmSync(join(source, path), { recursive: true })
  }
}

function addProgram(name, path, python) {
  const [file, program] = [join(source, path), join(folder, 'bin', name)]
  if (!fs.existsSync(file)) fail(`The program ${path} in "bin" is not among what was built and shipped.`)
  if (path.endsWith('.py')) {
    const run = `sys.path.insert(0, ${quote(dirname(file))})\nrunpy.run_path(${quote(file)}, run_name="__main__")`
    return fs.writeFileSync(program, `#!${python}\nimport runpy, sys\n${run}\n`, { mode: 0o755 })
  }
  // The first line is replaced, since it may be missing or end as on Windows.
  const runtime = /\.[cm]?js$/.test(path) ? 'node' : path.endsWith('.sh') ? 'bash' : undefined
  if (runtime) {
    const [, first, rest] = /^\uFEFF?(#!.*)?\r?\n?([\s\S]*)/.exec(fs.readFileSync(file, 'utf8'))
    fs.writeFileSync(file, `${first ?? `#!/usr/bin/env ${runtime}`}\n${rest}`)
  }
  fs.chmodSync(file, 0o755)
  fs.symlinkSync(file, program)
}

if (build) {
  const env = { ...process.env, PATH: `${lastingPython()}:${process.env.PATH}` }
  const { status, signal } = spawnSync('bash', ['-ec', build], { cwd: source, env, stdio: ['ignore', 1, 1] })
  if (status !== 0) fail(`The build command ${quote(build)} ended with ${status ?? signal}.`)
}
const missing = ship.find((path) => !fs.existsSync(join(source, path)))
if (missing) fail(`${missing} is in "ship", but the build left no such file or folder.`)
if (!ship.includes('.')) keepShipped('')

const venv = ['.venv', 'venv'].find((name) => fs.existsSync(join(source, name, 'pyvenv.cfg')))
if (venv) fs.symlinkSync(join(source, venv), join(folder, 'venv'))
fs.mkdirSync(join(folder, 'bin'))
const python = venv ? join(folder, 'venv/bin/python') : '/usr/bin/env python3'
for (const [name, path] of Object.entries(bin)) addProgram(name, path, python)
