import { randomUUID } from 'node:crypto'
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises'
import { dirname, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { digest } from '../digest.ts'

const BOOTSTRAP = `
const fs = require('node:fs'), [dir, place] = process.argv.slice(1)
fs.mkdirSync(dir, 0o700)
for (const [name, text] of Object.entries(JSON.parse(process.env.LAB_SUPERVISOR))) fs.writeFileSync(dir + '/' + name, text)
fs.writeFileSync(dir + '/package.json', '{"type":"module"}')
import(require('node:url').pathToFileURL(dir + '/main.js')).then((main) => main.supervise(dir, place))`

let modules: Promise<string> | undefined

/** Node's arguments and variables that start the supervisor. Its code travels with them, so it is part of no image. */
export async function supervisorLaunch(
  scratch: string,
  place: 'container' | 'host',
  cacheDir: string,
): Promise<{ args: string[]; env: Record<string, string> }> {
  modules ??= loadModules(cacheDir)
  return { args: ['-e', BOOTSTRAP, scratch, place], env: { LAB_SUPERVISOR: await modules } }
}

async function loadModules(cacheDir: string): Promise<string> {
  const self = fileURLToPath(import.meta.url)
  const [dir, extension] = [join(dirname(self), 'supervisor'), extname(self)]
  const names = (await readdir(dir)).filter((name) => name === `${name.split('.')[0]}${extension}`)
  const files = await Promise.all(names.map(async (name) => [name, await readFile(join(dir, name), 'utf8')] as const))
  return extension === '.ts' ? compile(files, cacheDir) : JSON.stringify(Object.fromEntries(files))
}

/** Only a checkout gets here, where esbuild is a development dependency. */
async function compile(files: (readonly [string, string])[], cacheDir: string): Promise<string> {
  const cached = join(cacheDir, 'supervisor', `${digest(files)}.json`)
  const found = await readFile(cached, 'utf8').catch(() => undefined)
  if (found) return found
  const { transform } = await import('esbuild')
  const compiled = files.map(async ([name, text]) => {
    const { code } = await transform(text, { loader: 'ts', target: 'node20' })
    return [name.replace(/\.ts$/, '.js'), code.replaceAll('.ts";', '.js";')]
  })
  const json = JSON.stringify(Object.fromEntries(await Promise.all(compiled)))
  const draft = `${cached}.${randomUUID()}`
  await mkdir(dirname(cached), { recursive: true })
  await writeFile(draft, json)
  await rename(draft, cached)
  return json
}
