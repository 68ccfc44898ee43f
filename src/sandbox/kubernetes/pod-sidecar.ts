import { randomUUID } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { posix } from 'node:path'
import { codeOf, LabError } from '../../util/errors.ts'
import { KIT } from '../container/agent/kit.ts'
import { reach, routeTo, serviceReport } from '../container/sidecars/route.ts'
import { mayFinish, type Sidecar, type SidecarPlan } from '../container/sidecars/types.ts'
import { DEFAULT_PATH } from '../container/start.ts'
import type { Layout } from '../layout.ts'
import { openSandbox } from '../sandbox.ts'
import { SupervisorClient, type Transport } from '../supervisor-client.ts'
import type { Sandbox, SidecarResult, SidecarSpec } from '../types.ts'
import { whyNotReady } from './readiness.ts'
import { HOSTNAME } from './scripts.ts'

/** The supervisor's folders, apart from the image's. Every user may write to `trace`. */
const OWN = '/.agent-lab'
const [LOG, ENDED] = [`${OWN}/trace/log`, `${OWN}/trace/ended`]
const IN_BACKGROUND = `set -m; { "$@" >>${LOG} 2>&1; echo $? >${ENDED}; } &`

/** One service in a pod of its own. Its program is a command of the supervisor there, which also relays its connections. */
export async function holdInPod(transport: Transport, plan: SidecarPlan): Promise<Sidecar> {
  const { name, spec, image } = plan
  const client = new SupervisorClient(transport)
  const sandbox = await openSandbox(client, layoutOf(plan), {})

  // Each command keeps what it starts, or its end could take a new process of the service along.
  const run = async (
    script: string,
    args: readonly string[] = [],
    user = '0',
    signal?: AbortSignal,
  ): Promise<SidecarResult> => {
    const argv = [`${KIT}/bin/bash`, '-pc', `exec 2>&1; ${script}`, name, ...args]
    const { HOME } = { ...image.env, ...spec.env }
    const { exitCode, stdout, stopped } = await sandbox.exec({
      argv,
      env: HOME ? { HOME } : {},
      user,
      signal,
      keep: true,
    })
    return { exitCode, output: stdout.bytes.toString(), ...(stopped && { stopped }) }
  }
  const ownUser = spec.user ?? image.user
  const exec: Sidecar['exec'] = (argv, user = ownUser, signal) => run('exec "$@"', argv, user, signal)
  const log = async (): Promise<string> => (await run(`${KIT}/bin/cat ${LOG} 2>/dev/null`)).output
  const hasEnded = async (): Promise<boolean> => (await run(`[ -s ${ENDED} ]`)).exitCode === 0
  const hasFailed = async (): Promise<boolean> => (await run(`read code <${ENDED} && [ $code != 0 ]`)).exitCode === 0

  async function whyDown(isDown: () => Promise<boolean>): Promise<string | undefined> {
    try {
      return (await isDown()) ? serviceReport(name, 'has stopped', await log()) : undefined
    } catch (error) {
      if (codeOf(error) !== 'SANDBOX_LOST') throw error
      return serviceReport(name, 'has stopped', '')
    }
  }
  async function requireRunning(): Promise<void> {
    const down = await whyDown(hasEnded)
    if (down) throw new LabError('SERVICE_FAILED', down)
  }

  return {
    async start() {
      await copyFiles(sandbox, spec)
      const command = spec.command ?? (spec.entrypoint ? [] : image.command)
      await run(IN_BACKGROUND, [...(spec.entrypoint ?? image.entrypoint), ...command], ownUser)
      const problem = await whyNotReady(plan, client, { exec, log, hasEnded })
      if (!problem) return routeTo(plan, client)
      throw new LabError('SERVICE_FAILED', serviceReport(name, `did not get ready. ${problem}`, await log()))
    },
    reach: (routes) => reach(plan, client, routes),
    failure: () => whyDown(mayFinish(spec) ? hasFailed : hasEnded),
    exec: (...args) => requireRunning().then(() => exec(...args)),
    async copyOut(path, hostDir) {
      await requireRunning()
      const copy = `${OWN}/work/${randomUUID()}` as const
      const script = `PATH=${KIT}/bin; [ -e "$1" ] || [ -L "$1" ] || exit 44; mkdir "$2" && cp -a "$1" "$2"`
      const { exitCode, output } = await run(script, [posix.resolve('/', path), copy])
      if (exitCode === 44) return undefined
      if (exitCode !== 0) throw new LabError('SERVICE_FAILED', serviceReport(name, `could not give ${path}`, output))
      const copied = await sandbox.copyOut(copy, hostDir)
      // It also resumes the service, which a copy suspends.
      await run(`${KIT}/bin/rm -rf "$1"`, [copy])
      return copied
    },
    stop: sandbox.stop,
  }
}

function layoutOf({ spec, image }: SidecarPlan): Layout {
  const [work, scenario, trace, tool, home] = [
    `${OWN}/work`,
    `${OWN}/scenario`,
    `${OWN}/trace`,
    `${OWN}/tool`,
    `${OWN}/home`,
  ]
  return {
    paths: { work, scenario, trace, tool, home },
    cwd: spec.workdir ?? image.workdir,
    tmp: '/tmp',
    env: { PATH: DEFAULT_PATH, HOSTNAME, ...image.env, ...spec.env },
    container: { programs: `${KIT}/bin`, user: '0:0', capable: true },
  }
}

async function copyFiles(sandbox: Sandbox, { files = [] }: SidecarSpec): Promise<void> {
  for (const { source, target } of files) {
    const stats = await stat(source)
    const path = posix.resolve('/', target) as `/${string}`
    if (stats.isDirectory()) await sandbox.copyIn(source, path)
    else {
      await sandbox.writeFiles(posix.dirname(path) as typeof path, { [posix.basename(path)]: await readFile(source) })
      await sandbox.exec({ argv: [`${KIT}/bin/chmod`, (stats.mode & 0o777).toString(8), path] })
    }
  }
}
