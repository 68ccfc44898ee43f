import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { CommandResult, Sandbox } from '../../sandbox/types.ts'
import { CheckFailure } from '../../scenario/check-failure.ts'
import { scriptsIn } from '../../scenario/own-files.ts'
import type { Grader } from '../../scenario/scenario.ts'
import { nonBlankLines } from '../../scenario/tree.ts'
import { LabError } from '../../util/errors.ts'
import { decodeText } from '../../util/text.ts'

const SETUP_TIMEOUT_MS = 300_000
const EDITED = 'EDITED_TESTS:'

/** The `setup.sh` or `check.sh` of the scenario in `dir`. */
interface ShellScript {
  dir: string
  name: string
  text: string
}

/** Replaces a starting tree with what the script makes of it. */
export async function setUpWithScript(
  script: ShellScript,
  tree: string,
  startSandbox: () => Promise<Sandbox>,
): Promise<void> {
  await using sandbox = await startSandbox()
  await sandbox.copyIn(tree, 'work')
  const { exitCode, stopped, stderr } = await runScript(sandbox, script, SETUP_TIMEOUT_MS)
  if (stopped) throw broken(script, `ran past ${SETUP_TIMEOUT_MS / 1000} s`, stderr.bytes)
  if (exitCode !== 0) throw broken(script, `exited with ${exitCode}`, stderr.bytes)
  await rm(tree, { recursive: true })
  const [lost] = (await sandbox.copyOut('work', tree)).omitted
  if (lost) throw broken(script, `made ${lost.path}, which cannot be kept`, Buffer.from(lost.reason))
}

export function checkWithScript(script: ShellScript): Grader {
  return async (attempt, { workSandbox, report }) => {
    await using sandbox = await workSandbox()
    await sandbox.copyIn(attempt.traceDir, 'trace')
    const { exitCode, stdout, stderr } = await runScript(sandbox, script)
    const lines = nonBlankLines(`${decodeText(stdout.bytes)}\n${decodeText(stderr.bytes)}`)
    const edited = lines
      .find((line) => line.startsWith(EDITED))
      ?.slice(EDITED.length)
      .match(/[^\s,]+/g)
    if (edited) report({ edited_tests: edited })
    const reason = lines.find((line) => !line.startsWith(EDITED)) ?? `check.sh exited with ${exitCode}`
    if (exitCode === 0) return reason
    throw new CheckFailure(reason, 'exit code 0', `exit code ${exitCode}`)
  }
}

async function runScript(sandbox: Sandbox, script: ShellScript, timeoutMs?: number): Promise<CommandResult> {
  const { scenario, work, home } = sandbox.paths
  await sandbox.copyIn(script.dir, 'scenario')
  await sandbox.writeFiles('scenario', { ...(await scriptsIn(script.dir)), [script.name]: `${script.text}\n` })
  const path = `${scenario}/${script.name}`
  const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined
  const result = await sandbox.exec({ argv: [sandbox.bash, path, work], env: { LAB_DATA: home }, signal })
  // Bash exits with 2 at a syntax error, which is the scenario's fault and must not count against an agent.
  if (result.exitCode === 2) {
    const parsed = await sandbox.exec({ argv: [sandbox.bash, '-n', '-O', 'extglob', path] })
    if (parsed.exitCode !== 0) throw broken(script, 'is not valid bash', parsed.stderr.bytes)
  }
  return result
}

function broken({ dir, name }: ShellScript, problem: string, detail: Buffer): LabError {
  return new LabError('BAD_SCENARIO', `${join(dir, name)} ${problem}: ${decodeText(detail).trim().slice(-2000)}`)
}
