import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { CommandResult, Sandbox } from '../../sandbox/types.ts'
import { LabError } from '../../util/errors.ts'
import { writeAtomically } from '../../util/write-atomically.ts'
import { openTree } from '../tree.ts'

/** Runs a bash script, and gives the whole of its stdout, of which `exec` keeps only the start and the end. */
export async function runToFile(
  sandbox: Sandbox,
  script: string,
  timeoutSeconds?: number,
): Promise<CommandResult & { output: Buffer }> {
  await sandbox.writeFiles('scenario', { 'script.sh': script })
  const result = await sandbox.exec({
    argv: [sandbox.bash, '-c', 'exec "$BASH" "$LAB_SCENARIO/script.sh" >"$LAB_TRACE/output"'],
    timeoutSeconds,
  })
  const dir = await mkdtemp(join(tmpdir(), 'agent-lab-output-'))
  try {
    const { omitted } = await sandbox.copyOut('trace', dir)
    if ((await openTree(dir).kind('output')) === 'file')
      return { ...result, output: await readFile(join(dir, 'output')) }
    throw new LabError('NO_OUTPUT', `A script's output was lost: ${omitted[0]?.reason ?? result.stderr.bytes}`)
  } finally {
    await rm(dir, { recursive: true, force: true })
  }
}

/** The agent may have left something of that name in its trace. */
export async function keepInTrace(traceDir: string, name: string, text: string): Promise<void> {
  await rm(join(traceDir, name), { recursive: true, force: true })
  await writeAtomically(join(traceDir, name), text)
}
