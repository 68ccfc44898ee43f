import { setTimeout } from 'node:timers/promises'
import type { Command, CommandResult, Sandbox } from '../../../sandbox/types.ts'
import { LabError } from '../../../util/errors.ts'
import type { Healthcheck } from '../config.ts'

type Options = Pick<Command, 'user' | 'env'> & { seconds?: number; args?: readonly string[] }

/** As `docker exec` does, it leaves running what the script starts in the background. */
export function bash(
  sandbox: Sandbox,
  script: string,
  { seconds, args = [], ...options }: Options = {},
): Promise<CommandResult> {
  const argv = [sandbox.bash, '-c', script, 'bash', ...args]
  return sandbox.exec({ argv, ...options, timeoutSeconds: seconds, keep: true })
}

/** The harness's own chores: as root, and with the kit's programs, whatever the image has or the agent has left of it. */
export async function chore(sandbox: Sandbox, script: string, ...args: string[]): Promise<string> {
  const argv = [sandbox.bash, '-pec', `PATH=$LAB_KIT/bin; ${script}`, 'bash', ...args]
  // Without `keep`, a daemon that the entrypoint starts meanwhile would be taken for the chore's, and killed.
  const result = await sandbox.exec({ argv, user: '0:0', keep: true })
  if (result.exitCode !== 0) throw new LabError('SANDBOX_FAILED', `\`${script}\` ${endingOf(result)}`)
  return result.stdout.bytes.toString()
}

export function endingOf({ exitCode, stopped, stdout, stderr }: CommandResult): string {
  const said = `${stdout.bytes}${stderr.bytes}`.trim().slice(-2000)
  return `${stopped ? 'did not end in time' : `exited with ${exitCode}`}.${said && `\n${said}`}`
}

/** As Docker's HEALTHCHECK: failures count only after the start period. */
export async function awaitHealth(sandbox: Sandbox, check: Healthcheck, user?: string): Promise<void> {
  const counting = performance.now() + check.start_period_sec * 1000
  for (let failures = 0; ; ) {
    const counts = performance.now() >= counting
    const result = await bash(sandbox, check.command, { user, seconds: check.timeout_sec })
    if (result.exitCode === 0 && !result.stopped) return
    if (counts && ++failures >= check.retries) {
      throw new LabError('TASK_BROKEN', `The task's health check \`${check.command}\` ${endingOf(result)}`)
    }
    await setTimeout((counts ? check.interval_sec : check.start_interval_sec) * 1000)
  }
}
