import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, realpath, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { OWNER } from '../../util/owner.ts'
import type { Layout } from '../layout.ts'
import { openSandbox } from '../sandbox.ts'
import { FOLDER_PREFIX } from '../stale-folders.ts'
import { hostProcesses } from '../supervisor/host-processes.ts'
import { killAll } from '../supervisor/processes.ts'
import { removeTree } from '../supervisor/remove-tree.ts'
import { SupervisorClient } from '../supervisor-client.ts'
import { supervisorLaunch } from '../supervisor-source.ts'
import type { Sandbox, SandboxOptions } from '../types.ts'
import type { Toolchain } from './toolchain.ts'

const SYSTEM_PATH = ['/usr/bin', '/bin', '/usr/sbin', '/sbin']
const PATIENCE_MS = 60_000

export interface Host {
  cacheDir: string
  toolchain: Toolchain
  buildsNothing?: boolean
}

/** A sandbox in a temporary folder. `toolBin` comes first on its PATH. */
export async function startLocal(
  host: Host,
  options: SandboxOptions & Pick<Layout, 'start'> = {},
  toolBin?: string,
): Promise<Sandbox> {
  const root = await mkdtemp(join(await realpath(tmpdir()), FOLDER_PREFIX))
  const at = (name: string): string => join(root, name)
  await Promise.all([symlink(OWNER, at('owner')), mkdir(at('bin'))])
  await Promise.all([...host.toolchain].map(([name, path]) => symlink(path, join(at('bin'), name))))
  const PATH = [...(toolBin ? [toolBin] : []), at('bin'), ...SYSTEM_PATH].join(delimiter)

  const { args, env } = await supervisorLaunch(at('supervisor'), 'host', host.cacheDir)
  // In a group of its own it survives a signal that ends the harness, and clears up when its stdin closes.
  const child = spawn(process.execPath, args, {
    cwd: '/',
    env: { ...env, PATH: SYSTEM_PATH.join(delimiter) },
    detached: true,
  })
  const exited = once(child, 'exit').catch(() => {})

  async function close(): Promise<void> {
    child.stdin.end()
    child.kill('SIGCONT')
    const impatience = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS)
    await exited
    clearTimeout(impatience)
    if (child.exitCode !== 0) await clearUp(root)
  }

  const { stdin, stdout, stderr } = child
  return openSandbox(
    new SupervisorClient({ stdin, stdout, stderr, whenLost: 'Its process was stopped.', close }),
    {
      paths: { work: at('work'), scenario: at('scenario'), trace: at('trace'), tool: at('tool'), home: at('home') },
      tmp: at('tmp'),
      // Go would otherwise compile its standard library again for every fresh HOME.
      env: { LANG: 'C.UTF-8', PATH, GOCACHE: join(host.cacheDir, 'go-build'), GOTOOLCHAIN: 'local' },
      timeProgram: host.toolchain.get('time'),
      start: options.start,
    },
    options,
  )
}

/** What a supervisor does on its way out, for when it was killed instead. */
async function clearUp(root: string): Promise<void> {
  await killAll(hostProcesses(`LAB_WORK=${join(root, 'work')}`))
  await removeTree(root)
}
