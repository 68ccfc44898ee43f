import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { digest } from '../../util/digest.ts'
import { writeAtomically } from '../../util/write-atomically.ts'
import { oncePerKey } from '../once-per-key.ts'
import type { Sandbox } from '../types.ts'
import type { Engine } from './engine.ts'
import { type StartPlan, startOnEngine } from './start.ts'

const asking = oncePerKey<string>()

/** Asking takes a container, so the answer is kept for as long as the image and the question are the same. */
export function askImage(
  engine: Engine,
  plan: StartPlan,
  question: unknown,
  ask: (sandbox: Sandbox) => Promise<string>,
  cacheDir: string,
): Promise<string> {
  const file = join(cacheDir, 'images', digest([plan.image.id, question]))
  return asking(file, async () => {
    const known = await readFile(file, 'utf8').catch(() => '')
    if (known.endsWith('\n')) return known.slice(0, -1)
    await using sandbox = await startOnEngine(engine, plan, { root: true }, cacheDir)
    const answer = await ask(sandbox)
    await writeAtomically(file, `${answer}\n`)
    return answer
  })
}
