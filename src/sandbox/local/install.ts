import { lstat, mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { digest } from '../../util/digest.ts'
import { LabError } from '../../util/errors.ts'
import { installedVersion } from '../installed-version.ts'
import { withLock } from '../lock.ts'
import { logTail } from '../log-tail.ts'
import { removeTree } from '../supervisor/remove-tree.ts'
import type { ToolPackage } from '../types.ts'
import { INSTALL_SCRIPTS, installerEnv } from './installers.ts'
import { type Host, startLocal } from './start.ts'

const TIME_LIMIT_MINUTES = 30
/** Written last: a folder without it is an install that did not finish. */
const RECEIPT = 'installed.json'

export interface Receipt {
  installKb: number
  version?: string
}

export function installsDir(cacheDir: string): string {
  return join(cacheDir, 'installs')
}

/** The folder's name covers all that the installed files depend on. A venv cannot be moved, so its place is one. */
export function installName({ registry, name, version }: ToolPackage, { cacheDir, toolchain }: Host): string {
  const builtFor = { npm: process.versions.modules, pypi: [toolchain.get('python3'), cacheDir], go: '' }[registry]
  const hash = digest([registry, name, version, process.platform, process.arch, builtFor])
  return `${`${name}-${version}`
    .replace(/[^\w.]+/g, '-')
    .replace(/^[-.]+/, '')
    .slice(-80)}-${hash}`
}

async function readReceipt(dir: string): Promise<Receipt | undefined> {
  return readFile(join(dir, RECEIPT), 'utf8')
    .then((text): Receipt => JSON.parse(text))
    .catch(() => undefined)
}

export async function install(pinned: ToolPackage, host: Host, progress: (line: string) => void): Promise<Receipt> {
  const name = installName(pinned, host)
  const dir = join(installsDir(host.cacheDir), name)
  const label = `${pinned.name} ${pinned.version}`
  const onWait = (): void => progress(`Waiting for another sweep to install ${label}`)
  const installOnce = async (): Promise<Receipt> => {
    progress(`Installing ${label} into ${dir}`)
    await removeTree(dir)
    await mkdir(dir, { recursive: true })
    const receipt = await runInstaller(pinned, dir, host).catch(async (error: unknown) => {
      await removeTree(dir)
      throw error
    })
    await writeFile(join(dir, `${RECEIPT}.draft`), JSON.stringify(receipt))
    await rename(join(dir, `${RECEIPT}.draft`), join(dir, RECEIPT))
    progress(`Installed ${label}`)
    return receipt
  }
  const locked = async (): Promise<Receipt> => (await readReceipt(dir)) ?? installOnce()
  return (await readReceipt(dir)) ?? withLock({ cacheDir: host.cacheDir, name, onWait }, locked)
}

/** The installer runs in a sandbox too, so that it does not outlive the harness. */
async function runInstaller(pinned: ToolPackage, dir: string, host: Host): Promise<Receipt> {
  const fail = (problem: string): never => {
    throw new LabError('INSTALL_FAILED', `Could not install ${pinned.name} ${pinned.version}. ${problem}`)
  }
  const sandbox = await startLocal(host)
  try {
    const { exitCode, stdout, stopped } = await sandbox.exec({
      argv: ['sh', '-ec', `exec 2>&1\n${INSTALL_SCRIPTS[pinned.registry]}`, dir, pinned.name, pinned.version],
      env: installerEnv(),
      signal: AbortSignal.timeout(TIME_LIMIT_MINUTES * 60_000),
    })
    const log = logTail(stdout.bytes.toString())
    if (stopped) fail(`It took over ${TIME_LIMIT_MINUTES} minutes. Check the network. The log ends:\n${log}`)
    if (exitCode !== 0) fail(`Check "package" in its tool.json, and the network. The log ends:\n${log}`)
    const programs = await readdir(join(dir, 'bin')).catch(() => [])
    if (programs.length === 0) fail('The package has no program. Check "package" in its tool.json.')
    return { installKb: await sizeKb(dir), version: await installedVersion(sandbox, pinned, [dir]) }
  } finally {
    await sandbox.stop()
  }
}

/** Counted as an image's layer is: by the length of its files, and a file with several names once. */
async function sizeKb(dir: string): Promise<number> {
  const sizes = new Map<number, number>()
  const add = async (path: string): Promise<void> => {
    const stats = await lstat(path)
    if (stats.isDirectory()) await Promise.all((await readdir(path)).map((name) => add(join(path, name))))
    else sizes.set(stats.ino, stats.size)
  }
  await add(dir)
  return Math.ceil([...sizes.values()].reduce((sum, size) => sum + size, 0) / 1024)
}
