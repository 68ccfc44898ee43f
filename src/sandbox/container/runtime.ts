import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { digest } from '../../util/digest.ts'
import { LabError, messageOf } from '../../util/errors.ts'
import { installedVersion } from '../installed-version.ts'
import { oncePerKey } from '../once-per-key.ts'
import type { Environment, Installable, Runtime, RuntimeOptions, Sandbox } from '../types.ts'
import { type Engine, within } from './engine.ts'
import { ensureImage, type Image } from './images.ts'
import { sweepContainers } from './leftovers.ts'
import { baseRecipe, type Recipe, toolRecipe } from './recipe.ts'
import { startContainer } from './start.ts'

export async function containerRuntime(engine: Engine, options: RuntimeOptions): Promise<Runtime> {
  const { cacheDir } = options
  await within(30_000, sweepContainers(engine)).catch(() => {})
  const building = oncePerKey<Image>()
  const asking = oncePerKey<string>()
  const imageOf = (recipe: Recipe): Promise<Image> => building(recipe.tag, () => ensureImage(engine, recipe, options))

  /** Asking takes a container, so the answer is kept for as long as the image is the same. */
  function askImage(image: Image, question: unknown, ask: (sandbox: Sandbox) => Promise<string>): Promise<string> {
    const file = join(cacheDir, 'images', digest([image.id, question]))
    return asking(file, async () => {
      const known = await readFile(file, 'utf8').catch(() => '')
      if (known.endsWith('\n')) return known.slice(0, -1)
      const sandbox = await startContainer(engine, image, { root: true }, cacheDir)
      const answer = await ask(sandbox).finally(() => sandbox.stop())
      await mkdir(dirname(file), { recursive: true })
      await writeFile(file, `${answer}\n`)
      return answer
    })
  }

  async function prepare(tool?: Installable): Promise<Environment> {
    const recipe = await baseRecipe()
    const own = tool && (await toolRecipe(tool, recipe))
    const base = await imageOf(recipe)
    const image = own ? await imageOf(own) : base
    const pinned = tool?.package
    const ask = async (sandbox: Sandbox): Promise<string> =>
      (pinned && (await installedVersion(sandbox, pinned, ['/usr', '/opt', '/root', '/home', '/app', '/go']))) ?? ''
    const version = (pinned && (await askImage(image, [pinned.registry, pinned.name], ask))) || undefined
    return {
      installKb: Math.max(0, Math.ceil((image.bytes - base.bytes) / 1024)),
      version,
      start: (sandboxOptions) => startContainer(engine, image, sandboxOptions, cacheDir),
    }
  }

  return {
    name: engine.name,
    obstacle: async () => undefined,
    prepare: (tool) =>
      prepare(tool).catch((error: unknown) => {
        if (error instanceof LabError) throw error
        const message = `Could not prepare ${tool?.name ?? 'the base'} on the engine at ${engine.endpoint}`
        throw new LabError('ENGINE_FAILED', `${message}: ${messageOf(error)}`, { cause: error })
      }),
  }
}
