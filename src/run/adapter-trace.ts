import { existsSync } from 'node:fs'
import { lstat, readdir, readFile, rename, rm, rmdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { AgentRun } from './agent-run.ts'

/** The folder of a trace that receives what was in the sandbox's `LAB_TRACE`. */
export const ADAPTER_TRACE = 'adapter'

/** The forms that the harness's own records take. */
const RESERVED = /\.(jsonl|diff)$|-\d+\.\w+$|^contract\.json$|^judge$/i
const MAX_REPORT_BYTES = 64 * 1024 * 1024

/**
 * Moves the adapter's files, such as its rendered config, up beside the harness's. An agent can write there too, so
 * whatever could pass for a record stays behind in `adapter/`, where nothing reads it.
 */
export async function liftAdapterFiles(traceDir: string): Promise<void> {
  const dir = join(traceDir, ADAPTER_TRACE)
  if (!existsSync(dir)) return
  const entries = await readdir(dir, { withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile() && /^[\w.-]+$/.test(entry.name) && !RESERVED.test(entry.name))
  const free = files.filter(({ name }) => !existsSync(join(traceDir, name))).slice(0, 100)
  await Promise.all(free.map(({ name }) => rename(join(dir, name), join(traceDir, name))))
  if (free.length === entries.length) await rmdir(dir)
}

/** A tomo-labs adapter redirects the agent's output and reports its exit code and memory itself. */
export async function readSelfReport(dir: string, run: AgentRun): Promise<AgentRun> {
  const take = async (name: string): Promise<string> => {
    const path = join(dir, name)
    const found = await lstat(path).catch(() => undefined)
    if (!found?.isFile() || found.size > MAX_REPORT_BYTES) return ''
    const text = await readFile(path, 'utf8')
    await rm(path)
    return text
  }
  const [stdout, stderr, time, exit] = await Promise.all([
    take('stdout.log'),
    take('stderr.log'),
    take('time.txt'),
    take('exit_code'),
  ])
  const peak = /Maximum resident set size \(kbytes\): (\d{1,12})$/m.exec(time)?.[1]
  return {
    ...run,
    stdout: stdout + run.stdout,
    stderr: stderr + run.stderr,
    exitCode: /^\d{1,3}$/.test(exit.trim()) ? Number(exit) : run.exitCode,
    ...(peak && { timeReport: time, maxRssKb: Number(peak) }),
  }
}
