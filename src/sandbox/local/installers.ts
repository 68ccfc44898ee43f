import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { digest } from '../../util/digest.ts'
import { packageRoot } from '../../util/package-root.ts'
import { readText } from '../../util/text.ts'
import { installedVersion } from '../installed-version.ts'
import type { ToolSource } from '../tool-source.ts'
import type { Sandbox, ToolPackage } from '../types.ts'
import type { Host } from './start.ts'

const SCRIPTS = join(packageRoot, 'tools', 'base')

/** One way to fill a folder of the cache with a tool, whose programs go into that folder's `bin`. */
export interface Installer {
  /** The folder's name. It covers all that the installed files depend on. A venv cannot be moved, so its place is one. */
  name: string
  label: string
  /** What to do when it fails. */
  advice: string
  check?: string
  /** Readies the empty folder, and gives the command that fills it. */
  command(dir: string): Promise<string[]>
  version?(sandbox: Sandbox, dir: string): Promise<string | undefined>
}

export function packageInstaller(pinned: ToolPackage, { cacheDir, toolchain }: Host): Installer {
  const { registry, name, version, check } = pinned
  const builtFor = { npm: process.versions.modules, pypi: [toolchain.get('python3'), cacheDir], go: '' }[registry]
  return {
    name: folderName(`${name}-${version}`, [registry, name, version, process.platform, process.arch, builtFor]),
    label: `${name} ${version}`,
    advice: 'Check "package" in its tool.json, and the network.',
    check,
    command: (dir) => script('install.sh', registry, dir, name, version),
    version: (sandbox, dir) => installedVersion(sandbox, pinned, [dir]),
  }
}

export async function sourceInstaller({ name, id, files, check }: ToolSource, host: Host): Promise<Installer> {
  const build = join(SCRIPTS, 'source', 'build.cjs')
  const builtFor = [process.platform, process.arch, process.versions.modules, host.toolchain.get('python3')]
  return {
    name: folderName('source', [id, check, await readText(build), host.cacheDir, builtFor]),
    label: `the source of ${name}`,
    advice: 'Check "source" in its tool.json.',
    check,
    async command(dir) {
      for (const { path, mode, bytes } of files) {
        await mkdir(dirname(join(dir, path)), { recursive: true })
        await writeFile(join(dir, path), bytes, { mode })
      }
      return ['sh', '-c', 'exec node "$@" 2>&1', 'build', build, dir]
    },
  }
}

/** The command that succeeds when the tool in a folder starts. */
export function checkCommand({ check = '' }: Installer, dir: string): Promise<string[]> {
  return script('check.sh', dir, check)
}

function folderName(words: string, inputs: unknown): string {
  const readable = words.replace(/[^\w.]+/g, '-').replace(/^[-.]+/, '')
  return `${readable.slice(-80)}-${digest(inputs)}`
}

async function script(name: string, ...args: string[]): Promise<string[]> {
  return ['sh', '-c', `exec 2>&1\n${await readText(join(SCRIPTS, 'package', name))}`, name, ...args]
}
