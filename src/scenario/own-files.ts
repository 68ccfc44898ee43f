import { isUtf8 } from 'node:buffer'
import { open, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { glob } from 'tinyglobby'
import { LabError } from '../util/errors.ts'
import { decodeText } from '../util/text.ts'

const isText = (bytes: Buffer): boolean => isUtf8(bytes) && !bytes.includes(0)

/** A prompt or a script. In another encoding it would reach the agent garbled, so that is refused. */
export async function readOwnText(path: string): Promise<string> {
  const bytes = await readFile(path)
  if (isText(bytes)) return decodeText(bytes)
  throw new LabError('BAD_SCENARIO', `${path} is not UTF-8 text. Save it as UTF-8.`)
}

/** The scripts below a folder, by path, without the BOM and CRLF that would stop them from running. */
export async function scriptsIn(dir: string): Promise<Record<string, string>> {
  const scripts: Record<string, string> = {}
  for (const path of await glob('**', { cwd: dir, dot: true, followSymbolicLinks: false, ignore: '**/.git' })) {
    if (!/\.sh$/i.test(path) && !(await startOf(join(dir, path))).startsWith('#!/')) continue
    const bytes = await readFile(join(dir, path))
    if (isText(bytes)) scripts[path] = decodeText(bytes)
  }
  return scripts
}

async function startOf(path: string): Promise<string> {
  const file = await open(path)
  return decodeText((await file.read(Buffer.alloc(6)).finally(() => file.close())).buffer)
}
