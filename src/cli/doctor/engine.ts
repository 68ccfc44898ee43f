import { findEngine, noEngineError } from '../../sandbox/container/engine.ts'
import type { Settings } from '../../settings/settings.ts'
import type { Finding } from './finding.ts'

const START = 'Start Docker or Podman, or point DOCKER_HOST at an engine.'

export async function checkEngine({ runtime, source }: Settings): Promise<Finding> {
  const check = 'engine'
  if (runtime === 'local') {
    const detail = 'LAB_RUNTIME is local, so agents run on this machine as you, without isolation.'
    return { check, status: 'warn', detail, fix: 'Unset LAB_RUNTIME to use containers.' }
  }
  const { engine, problem } = await findEngine(runtime)
  if (engine) {
    const detail = `${engine.name} ${engine.version} at ${engine.endpoint}, with ${engine.cpus} CPUs and ${engine.memoryMb} MB.`
    const lacking = Object.entries(engine.limits).flatMap(([name, enforced]) => (enforced ? [] : name))
    if (lacking.length === 0) return { check, status: 'ok', detail }
    const fix = 'Give the engine those cgroup controllers. For a rootless one, delegate them to your user.'
    return { check, status: 'warn', detail: `${detail} It cannot limit ${lacking.join(', ')}.`, fix }
  }
  if (runtime) return { check, status: 'fail', detail: noEngineError(runtime, problem).message }
  const none = `No engine answers (${problem})`
  if (source.kind !== 'upstream') {
    return { check, status: 'warn', detail: `${none}, so agents run on this machine without isolation.`, fix: START }
  }
  const fix = `${START} To let the model run commands on this machine as you, set LAB_RUNTIME=local.`
  return { check, status: 'fail', detail: `${none}, and a real model needs one.`, fix }
}
