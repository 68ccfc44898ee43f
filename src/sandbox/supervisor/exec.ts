import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { constants } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { capture } from './capture.ts'
import { hostProcesses } from './host-processes.ts'
import { containerProcesses, killAll, killOnce, type Processes, signal } from './processes.ts'
import type { ExecRequest, Setup } from './protocol.ts'

const GRACE_MS = 2000

/** Runs a command to its end, or until `stop`, and then kills all that it left. `scratch` is the supervisor's own. */
export async function exec(request: ExecRequest, setup: Setup, scratch: string, stop: AbortSignal): Promise<object> {
  const contained = setup.uid !== undefined
  const [outFifo, errFifo, report] = [join(scratch, 'out'), join(scratch, 'err'), join(scratch, 'time')]
  const meter = request.measure && setup.timeProgram ? [setup.timeProgram, '-v', '-o', report] : []
  const [program = '', ...args] = [...meter, ...launcher(setup.uid), ...request.argv]
  const killsBefore = contained ? memoryKills() : 0
  rmSync(report, { force: true })
  execFileSync('mkfifo', ['-m', '666', outFifo, errFifo])
  const [stdout, stderr] = [capture(outFifo), capture(errFifo)]

  const startedAt = performance.now()
  const { cwd, env } = request
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', stdout.fd, stderr.fd] })
  const processes = contained ? containerProcesses() : hostProcesses(`LAB_WORK=${env.LAB_WORK}`, child.pid)
  const exited = once(child, 'exit')
  const running = (): boolean => child.exitCode === null && child.signalCode === null
  await Promise.race([exited, stop.aborted || once(stop, 'abort')])
  const stopped = running()
  if (stopped) await terminate(processes, running, meter.length > 0 ? child.pid : undefined)
  const wallMs = performance.now() - startedAt
  await killAll(processes)

  return {
    exitCode: child.signalCode ? 128 + constants.signals[child.signalCode] : child.exitCode,
    stdout: stdout.finish(),
    stderr: stderr.finish(),
    wallMs,
    stopped,
    outOfMemory: contained && memoryKills() > killsBefore,
    timeReport: readIfThere(report).slice(-8192) || undefined,
  }
}

/**
 * The shell closes the report that GNU time leaks, and turns a missing program into status 127. In a container the
 * command also loses every privilege, and yields to the supervisor when CPU or memory runs short.
 */
function launcher(uid: number | undefined): string[] {
  if (uid === undefined) return ['/bin/sh', '-c', 'exec "$@" 3>&-', 'sh']
  const user = [`--reuid=${uid}`, `--regid=${uid}`, '--clear-groups']
  const noCapabilities = ['--inh-caps=-all', '--ambient-caps=-all', '--bounding-set=-all']
  const script = 'echo 1000 2>/dev/null >/proc/self/oom_score_adj; exec /usr/bin/nice -n 10 "$@" 3>&-'
  return ['/usr/bin/setpriv', ...user, ...noCapabilities, '/bin/sh', '-c', script, 'sh']
}

/** GNU time is spared, so that a stopped command is measured too. */
async function terminate(processes: Processes, running: () => boolean, meter: number | undefined): Promise<void> {
  for (const pid of processes.list()) if (pid !== meter) signal(pid, 'SIGTERM')
  const deadline = performance.now() + GRACE_MS
  while (performance.now() < deadline && processes.list().length > 0) await setTimeout(25)
  for (let round = 1; running(); round++) {
    killOnce(processes, round < 50 ? meter : undefined)
    await setTimeout(Math.min(10 * round, 200))
  }
}

function readIfThere(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}

function memoryKills(): number {
  const events = readIfThere('/sys/fs/cgroup/memory.events') || readIfThere('/sys/fs/cgroup/memory/memory.oom_control')
  return Number(/^oom_kill (\d+)$/m.exec(events)?.[1] ?? 0)
}
