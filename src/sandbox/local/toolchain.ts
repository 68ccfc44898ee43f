import { execFile } from 'node:child_process'
import { accessSync, constants, realpathSync, statSync } from 'node:fs'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import { promisify } from 'node:util'

/** What the base image has, so that a scenario finds the same programs in both runtimes. */
const COMMON = ['bash', 'curl', 'git', 'jq', 'make', 'rg']

/** The host's programs that a sandbox gets, by name. The rest of the host's PATH, where agents may be, stays out. */
export type Toolchain = Map<string, string>

export function findProgram(name: string, folders: readonly string[] = hostPath()): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isProgram)
}

function hostPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

export async function ask(program: string, ...args: string[]): Promise<string | undefined> {
  const answer = await promisify(execFile)(program, args, { timeout: 60_000 }).catch(() => undefined)
  return answer?.stdout.trim() || undefined
}

/** A version manager's shim finds its program through the user's HOME, so it is asked now where that program is. */
async function behindShim(name: string, locate: (shim: string) => Promise<string | undefined>): Promise<string[]> {
  const found = findProgram(name)
  const real = found && /\/(shims|\.volta\/bin|aquaproj-aqua\/bin)\//.test(found) ? await locate(found) : found
  return real && isProgram(real) ? [realpathSync(real)] : []
}

export async function findToolchain(): Promise<Toolchain> {
  const [[python], [go]] = await Promise.all([
    behindShim('python3', (shim) => ask(shim, '-ISc', 'import sys; print(sys.executable)')),
    behindShim('go', async (shim) => join((await ask(shim, 'env', 'GOROOT')) ?? '', 'bin', 'go')),
  ])
  const beside = (program: string | undefined, name: string): string | undefined =>
    program && findProgram(name, [dirname(program)])
  const node = process.execPath
  const programs = {
    ...Object.fromEntries(COMMON.map((name) => [name, findProgram(name)])),
    node,
    npm: beside(node, 'npm') ?? findProgram('npm'),
    npx: beside(node, 'npx') ?? findProgram('npx'),
    python3: python,
    python,
    pip3: beside(python, 'pip3'),
    pip: beside(python, 'pip3'),
    go,
    gofmt: beside(go, 'gofmt'),
    // The `time` of macOS and the BSDs is another program.
    time: findProgram(process.platform === 'linux' ? 'time' : 'gtime'),
  }
  return new Map(Object.entries(programs).filter((entry): entry is [string, string] => entry[1] !== undefined))
}
