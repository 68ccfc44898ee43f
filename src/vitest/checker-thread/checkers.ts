// The program of the checkers' thread.
import { createHook, executionAsyncResource } from 'node:async_hooks'
import { workerData } from 'node:worker_threads'
import { expect } from 'vitest'
import { keyOf } from '../../scenario/check-source.ts'
import type { ScenarioDefinition } from '../../scenario/scenario.ts'
import type { Attempt, Checker, Tree } from '../../scenario/types.ts'
import { codeOf } from '../../util/errors.ts'
import { memoize } from '../../util/memoize.ts'
import { extendExpect, requireAwaited } from '../matchers.ts'
import { connect, pack } from './calls.ts'
import { moduleImporter } from './import-modules.ts'
import {
  BEAT_MS,
  BEATS,
  HOLDER,
  type HostFunctions,
  inBundle,
  type ThreadData,
  type ThreadFunctions,
} from './protocol.ts'
import { watchTestOnly } from './test-only.ts'

const { port, modules, signs }: ThreadData = workerData
// Every scenario imports the package, and the first check is not to be charged for that.
const [importModule] = await Promise.all([moduleImporter(modules), import(inBundle('index.mjs').href)])
extendExpect(expect)
// Each custom matcher reads it, and by default that asks Vitest's worker.
expect.setState({ testPath: undefined })

const refuseIfCaught = watchTestOnly(() => signs[HOLDER] ?? 0)

const load = memoize(async (file: string) => {
  const definition = (await importModule(file)).default as ScenarioDefinition & { grading: { check: Checker } }
  return { check: definition.grading.check, key: keyOf(definition) }
})

const call = connect<HostFunctions>(port, {
  async check(id, { file, key }, records) {
    signs[HOLDER] = id
    const loaded = await load(file).catch(() => undefined)
    if (loaded?.key !== key) throw new Error(`${file} does not give the same scenario in this thread.`)
    const run: Attempt['run'] = (command, options) => call('run', id, command, options).catch(fromHere(new Error()))
    const attempt = { ...records, work: treeOf(id, 'work'), start: treeOf(id, 'start'), run }
    const returned: unknown = await (async () => loaded.check(attempt))().finally(() => refuseIfCaught(id))
    requireAwaited(attempt)
    // `() => expect(...)` returns an instance, which says nothing and cannot be sent.
    return returned === false || typeof returned === 'string' || returned?.constructor === Object ? returned : undefined
  },
} satisfies ThreadFunctions)

function treeOf(id: number, tree: 'work' | 'start'): Tree {
  const reader =
    <T>(method: keyof Tree) =>
    (path?: string): Promise<T> =>
      call('read', id, tree, method, path as string).catch(fromHere(new Error())) as Promise<T>
  const bytes = reader<Uint8Array>('bytes')
  return {
    text: reader('text'),
    lines: reader('lines'),
    json: reader('json'),
    exists: reader('exists'),
    kind: reader('kind'),
    files: reader('files'),
    bytes: async (path) => Buffer.from(await bytes(path)),
  }
}

/** The stack of the call shows the checker's line, which that of the other thread cannot. */
function fromHere({ stack }: Error): (error: Error) => never {
  return (error) => {
    throw Object.assign(error, { stack })
  }
}

// Whatever a check schedules is that check's, so that the host can tell whose loop holds the thread.
const owners = new WeakMap<object, number>()
createHook({
  init: (_id, _type, _trigger, resource) => void owners.set(resource, signs[HOLDER] ?? 0),
  before: () => void Atomics.store(signs, HOLDER, owners.get(executionAsyncResource()) ?? 0),
}).enable()
setInterval(() => Atomics.add(signs, BEATS, 1), BEAT_MS)
process.on('unhandledRejection', (error) => codeOf(error) === 'CHECK_OVER' || call('unhandled', pack(error)))
