import { join } from 'node:path'
import { parse } from 'smol-toml'
import type { Settings } from '../../settings/settings.ts'
import { LabError, messageOf } from '../../util/errors.ts'
import { validate } from '../../util/validate.ts'
import {
  type Artifact,
  type CollectHook,
  type Config,
  configSchema,
  type Healthcheck,
  type McpServer,
  type StepConfig,
} from './config.ts'
import { type Container, composeFileIn, planContainer } from './container.ts'
import { type NetworkPlan, type Policy, planNetwork, policyOf } from './network.ts'
import type { TaskFolder } from './task-folder.ts'
import { resolveHeader, resolveTable, type Variables } from './variables.ts'

const VERIFIER_SECONDS = 600
const CANARY = /^(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|$))*(?:[ \t]*\n)*/i

export interface Phase {
  user?: string
  policy: Policy
  seconds?: number
}

/** A task without `steps` is one step that has no name. */
export interface Step {
  name?: string
  prompt: string
  agent: Phase
  verifier: Phase & { seconds: number; env: Variables; separate?: Container }
  /** Laid over each other. None when the verifier's image has them. */
  tests: string[]
  solution?: string
  workdir?: string
  healthcheck?: Healthcheck
  minReward?: StepConfig['min_reward']
  collect: CollectHook[]
  artifacts: Artifact[]
}

/** All that is known of a task before it runs. */
export interface Plan {
  task: TaskFolder
  config: Config
  container: Container
  network: NetworkPlan
  servers: McpServer[]
  steps: Step[]
}

export function readConfig(task: TaskFolder): Config {
  const [file, text] = [task.require('task.toml'), task.text('task.toml')]
  return validate(configSchema, parseToml(text, file), file, 'BAD_SCENARIO')
}

export function parseToml(text: string, file: string): unknown {
  try {
    return parse(text)
  } catch (error) {
    throw new LabError('BAD_SCENARIO', `${file}: ${messageOf(error).trim()}`)
  }
}

export async function planTask(task: TaskFolder, config: Config, settings: Settings): Promise<Plan> {
  const own = config.steps.length > 0 ? config.steps : [undefined]
  const container = await planContainer({ task, folder: 'environment', config: config.environment }, settings)
  const steps: Step[] = []
  for (const step of own) {
    steps.push({
      prompt: promptOf(task, folderOf(step)),
      ...(await planStep({ task, config, container }, step, settings)),
    })
  }
  requireServices(task, container, steps)
  const phases = steps.flatMap(({ agent, verifier }) => (verifier.separate ? [agent] : [agent, verifier]))
  const servers = config.environment.mcp_servers.map((server) => {
    const headers = Object.entries(server.headers).map(([name, value]) => [
      name,
      resolveHeader(value, settings.taskVariables),
    ])
    return { ...server, headers: Object.fromEntries(headers) }
  })
  const network = planNetwork(
    container.baseline,
    phases.map(({ policy }) => policy),
    settings,
  )
  return { task, config, container, network, servers, steps }
}

const folderOf = (step: StepConfig | undefined): string => (step ? join('steps', step.name) : '')

function promptOf(task: TaskFolder, folder: string): string {
  const prompt = task.text(folder, 'instruction.md').replace(CANARY, '')
  if (prompt.trim()) return prompt
  throw new LabError('BAD_SCENARIO', `${task.require(folder, 'instruction.md')} is empty.`)
}

async function planStep(
  { task, config, container }: Pick<Plan, 'task' | 'config' | 'container'>,
  step: StepConfig | undefined,
  settings: Settings,
): Promise<Omit<Step, 'prompt'>> {
  const folder = folderOf(step)
  const { separate, bundled } = await planVerifier(task, config, step, settings)
  const tests = [...new Set(['', folder])].flatMap((each) => task.find(each, 'tests') ?? [])
  if (!bundled && !tests.some((dir) => task.find(dir, 'test.sh'))) task.require(folder, 'tests', 'test.sh')
  const phase = (role: 'agent' | 'verifier', baseline: Policy): Phase => ({
    user: step?.[role].user ?? config[role].user,
    policy: (step && policyOf(step[role])) ?? policyOf(config[role]) ?? baseline,
    seconds: step?.[role].timeout_sec ?? config[role].timeout_sec,
  })
  const verifier = phase('verifier', (separate ?? container).baseline)
  // Harbor gives a step that names no time its default, whatever the task names.
  const floor = step && step.verifier.timeout_sec === undefined ? VERIFIER_SECONDS : 0
  return {
    name: step?.name,
    agent: phase('agent', container.baseline),
    verifier: {
      ...verifier,
      seconds: Math.max(verifier.seconds || VERIFIER_SECONDS, floor),
      env: resolveTable({ ...config.verifier.env, ...step?.verifier.env }, settings.taskVariables),
      separate,
    },
    tests: bundled ? [] : tests,
    solution: [folder, ''].flatMap(
      (each) => (task.find(each, 'solution', 'solve.sh') && task.find(each, 'solution')) || [],
    )[0],
    workdir: step && task.find(folder, 'workdir'),
    healthcheck: step?.healthcheck,
    minReward: step?.min_reward,
    collect: [...config.verifier.collect, ...(step?.verifier.collect ?? [])],
    artifacts: [...config.artifacts, ...(step?.artifacts ?? [])],
  }
}

/** A separate verifier's image is its own `docker_image`, or a build of its tests, or else the task's. */
async function planVerifier(
  task: TaskFolder,
  { verifier, environment }: Config,
  step: StepConfig | undefined,
  settings: Settings,
): Promise<{ separate?: Container; bundled?: boolean }> {
  const levels = [...(step ? [[step.verifier, folderOf(step)] as const] : []), [verifier, ''] as const]
  const [mode] = levels.flatMap(([each]) => each.environment_mode ?? (each.environment ? 'separate' : []))
  if (mode !== 'separate') return {}
  const config = step?.verifier.environment ?? verifier.environment ?? environment
  const plan = (folder: string, docker_image?: string): Promise<Container> =>
    planContainer({ task, folder, config: { ...config, docker_image } }, settings)
  for (const [each, parent] of levels) {
    const [folder, image] = [join(parent, 'tests'), each.environment?.docker_image]
    if (image || task.find(folder, 'Dockerfile') || composeFileIn(task, folder)) {
      return { separate: { ...(await plan(folder, image)), upload: undefined }, bundled: true }
    }
  }
  return { separate: await plan('environment', environment.docker_image) }
}

function requireServices(task: TaskFolder, { environment }: Container, steps: readonly Step[]): void {
  const known = ['main', ...Object.keys(environment.services ?? {})]
  const odd = steps
    .flatMap((step) => [...step.collect, ...step.artifacts])
    .find(({ service }) => !known.includes(service))
  if (!odd) return
  const field = 'source' in odd ? 'artifacts' : 'verifier.collect'
  throw new LabError(
    'BAD_SCENARIO',
    `${task.require('task.toml')}: field "${field}": there is no service ${odd.service}.`,
  )
}
