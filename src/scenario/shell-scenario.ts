import { AssertionError } from 'node:assert'
import { join } from 'node:path'
import { z } from 'zod'
import { LabError, messageOf } from '../errors.ts'
import { type Entry, indexFolder, listFolder } from '../folder.ts'
import type { CommandResult, Sandbox } from '../sandbox/types.ts'
import { decodeText, readText } from '../text.ts'
import { validate } from '../validate.ts'
import { folderScenario } from './folder-scenario.ts'
import type { Grader, Scenario } from './scenario.ts'
import { webStage } from './web-stage.ts'

const SETUP_TIMEOUT_MS = 300_000
const EDITED = 'EDITED_TESTS:'
const tagsSchema = z.looseObject({ reachability: z.string().optional(), fairness: z.string().optional() })

/** A tomo-labs folder: `prompt.txt` and `check.sh`, perhaps with `setup.sh`, `desc`, `web`, `approvals`, `tags.json`. */
export async function shellScenario(folder: Entry, root: string): Promise<Scenario> {
  const find = await indexFolder(folder.path)
  const read = async (name: string): Promise<string> => {
    const entry = find(name)
    return entry ? (await readText(entry.path)).trim() : ''
  }
  const approvals = (await read('approvals')) || '0'
  if (!/^\d+$/.test(approvals)) {
    throw new LabError('BAD_SCENARIO', `${find('approvals')?.path} must hold a whole number, but holds "${approvals}".`)
  }
  const options = {
    description: await read('desc'),
    approvals: Number(approvals),
    tags: tagsOf(await read('tags.json'), join(folder.path, 'tags.json')),
  }
  const scenario = await folderScenario(
    folder,
    { options, grading: { check: checkWithScript(folder.path) } },
    folder.path,
  )

  const webroot = (find('webroot') ?? (await indexFolder(root))('webroot'))?.path
  const wantsWeb = find('web')?.isFolder === false
  if (wantsWeb && !webroot) {
    throw new LabError('BAD_SCENARIO', `${folder.path} has a "web" file, but there is no webroot/ in it or in ${root}.`)
  }
  return {
    ...scenario,
    stages: wantsWeb ? [webStage({ staticDir: webroot }, true)] : scenario.stages,
    async populate(dir, startSandbox) {
      await scenario.populate(dir, startSandbox)
      if (find('setup.sh')) await setUp(folder.path, dir, startSandbox)
    },
  }
}

function tagsOf(text: string, file: string): string[] {
  let written: unknown
  try {
    written = JSON.parse(text || '{}')
  } catch (error) {
    throw new LabError('BAD_SCENARIO', `${file} is not valid JSON: ${messageOf(error)}`)
  }
  const { reachability, fairness } = validate(tagsSchema, written, file, 'BAD_SCENARIO')
  return [reachability, fairness].flatMap((tag) => tag || [])
}

async function setUp(scenarioDir: string, dir: string, startSandbox: () => Promise<Sandbox>): Promise<void> {
  await using sandbox = await startSandbox()
  const result = await runScript(sandbox, scenarioDir, 'setup.sh', dir, AbortSignal.timeout(SETUP_TIMEOUT_MS))
  if (result.exitCode !== 0) {
    const how = result.stopped ? `ran past ${SETUP_TIMEOUT_MS / 1000} s` : `exited with ${result.exitCode}`
    throw new LabError(
      'BAD_SCENARIO',
      `${join(scenarioDir, 'setup.sh')} ${how}:\n${decodeText(result.stderr.bytes).slice(-2000)}`,
    )
  }
  await sandbox.copyOut('work', dir)
}

function checkWithScript(scenarioDir: string): Grader {
  return async (attempt, { startSandbox, workDir, report }) => {
    await using sandbox = await startSandbox()
    await sandbox.copyIn(attempt.traceDir, 'trace')
    const { exitCode, stdout, stderr } = await runScript(sandbox, scenarioDir, 'check.sh', workDir)
    const lines = `${decodeText(stdout.bytes)}\n${decodeText(stderr.bytes)}`
      .split('\n')
      .flatMap((line) => line.trim() || [])
    const edited = lines
      .find((line) => line.startsWith(EDITED))
      ?.slice(EDITED.length)
      .match(/[^\s,]+/g)
    if (edited) report({ edited_tests: edited })
    const reason = lines.find((line) => !line.startsWith(EDITED)) ?? `check.sh exited with ${exitCode}`
    if (exitCode === 0) return reason
    throw new AssertionError({ message: reason, expected: 'exit code 0', actual: `exit code ${exitCode}` })
  }
}

async function runScript(
  sandbox: Sandbox,
  scenarioDir: string,
  name: string,
  tree: string,
  signal?: AbortSignal,
): Promise<CommandResult> {
  const scripts = (await listFolder(scenarioDir)).filter((entry) => /\.sh$/i.test(entry.name) && !entry.isFolder)
  const cleaned = scripts.map(async (entry) => [
    entry.name.toLowerCase() === name ? name : entry.name,
    await readText(entry.path),
  ])
  await Promise.all([sandbox.copyIn(tree, 'work'), sandbox.copyIn(scenarioDir, 'scenario')])
  await sandbox.writeFiles('scenario', Object.fromEntries(await Promise.all(cleaned)))
  const { scenario, work, home } = sandbox.paths
  return sandbox.exec({ argv: ['bash', `${scenario}/${name}`, work], env: { LAB_DATA: home }, signal })
}
