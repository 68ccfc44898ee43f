import { withLock } from '../lock.ts'
import type { RuntimeOptions } from '../types.ts'
import { isCaStep } from './dockerfile.ts'
import { type Engine, ignoreMissing } from './engine.ts'
import { BASE_REPOSITORY, type Recipe } from './recipe.ts'

export interface Image {
  id: string
  tag: string
  env: Record<string, string>
  /** Unpacked, without the certificates that the build was given. */
  bytes: number
  hasCertificates: boolean
}

/** The recipe's image, built first if the engine lacks it. */
export async function ensureImage(engine: Engine, recipe: Recipe, options: RuntimeOptions): Promise<Image> {
  const { tag } = recipe
  const build = async (): Promise<Image> => {
    options.onProgress?.(`Building ${tag}`)
    await (await import('./build.ts')).buildImage(engine, recipe, options)
    // So that a tool's Dockerfile also builds by hand.
    if (!recipe.baseTag) await engine.api.getImage(tag).tag({ repo: BASE_REPOSITORY, tag: 'latest' })
    options.onProgress?.(`Built ${tag}`)
    return inspect(engine, tag)
  }
  const find = (): Promise<Image | undefined> => inspect(engine, tag).catch(ignoreMissing)
  const onWait = (): void => options.onProgress?.(`Waiting for another sweep to build ${tag}`)
  const lock = { cacheDir: options.cacheDir, name: tag.replace(':', '-'), onWait }
  return (await find()) ?? withLock(lock, async () => (await find()) ?? build())
}

async function inspect({ api }: Engine, tag: string): Promise<Image> {
  const { Id, Config } = await api.getImage(tag).inspect()
  // The image's own Size is the compressed one on engines that store images in containerd.
  const layers: { CreatedBy?: string; Size: number }[] = await api.getImage(Id).history()
  const own = layers.filter((layer) => !isCaStep(layer.CreatedBy ?? ''))
  return {
    id: Id,
    tag,
    env: Object.fromEntries((Config.Env ?? []).map((pair) => pair.split(/=(.*)/s, 2))),
    bytes: own.reduce((sum, layer) => sum + layer.Size, 0),
    hasCertificates: own.length < layers.length,
  }
}
