import { LabError, messageOf } from '../../util/errors.ts'
import { withLock } from '../../util/lock.ts'
import { requireBuilding } from '../require-building.ts'
import type { RuntimeOptions } from '../types.ts'
import { isCaStep } from './dockerfile.ts'
import { type Engine, ignoreMissing } from './engine.ts'
import { BASE_REPOSITORY, type Recipe } from './recipe.ts'

export interface Image {
  id: string
  tag: string
  env: Record<string, string>
  user: string
  workdir: string
  entrypoint: string[]
  command: string[]
  /** The words of its HEALTHCHECK, starting with `CMD` or `CMD-SHELL`. */
  healthcheck: string[]
  volumes: string[]
  /** The TCP ports that it declares. */
  ports: number[]
  /** Unpacked, without the certificates that the build was given. */
  bytes: number
}

/** The recipe's image, built first if the engine lacks it. */
export function ensureImage(engine: Engine, recipe: Recipe, options: RuntimeOptions): Promise<Image> {
  return ensureTag(engine, recipe.tag, options, async () => {
    await (await import('./build.ts')).buildImage(engine, recipe, options)
    // So that a tool's Dockerfile also builds by hand.
    if (recipe.tag.startsWith(`${BASE_REPOSITORY}:`)) {
      await engine.api.getImage(recipe.tag).tag({ repo: BASE_REPOSITORY, tag: 'latest' })
    }
  })
}

/** The image of that tag. If the engine lacks it, one of the sweeps that share the cache calls `make`. */
export async function ensureTag(
  engine: Engine,
  tag: string,
  options: RuntimeOptions,
  make: () => Promise<void>,
): Promise<Image> {
  const build = async (): Promise<Image> => {
    options.onProgress?.(`Building ${tag}`)
    await make()
    options.onProgress?.(`Built ${tag}`)
    return inspect(engine, tag)
  }
  const find = (): Promise<Image | undefined> => inspect(engine, tag).catch(ignoreMissing)
  const onWait = (): void => options.onProgress?.(`Waiting for another sweep to build ${tag}`)
  const lock = { cacheDir: options.cacheDir, name: tag.replace(':', '-'), onWait }
  const found = await find()
  if (!found) requireBuilding(options, tag)
  return found ?? withLock(lock, async () => (await find()) ?? build())
}

/** Somebody else's image. If the engine lacks it, it is pulled with the logins that the `docker` command would use. */
export async function pullImage(engine: Engine, name: string, options: RuntimeOptions): Promise<Image> {
  try {
    if (!/^[a-z0-9][\w.:/@-]*$/i.test(name) || name.includes('..')) throw new Error('that is not the name of an image')
    const found = await inspect(engine, name).catch(ignoreMissing)
    if (found) return found
    requireBuilding(options, name)
    options.onProgress?.(`Pulling ${name}`)
    const { getContainerRuntimeClient, ImageName } = await import('testcontainers')
    const wanted = ImageName.fromString(name)
    await (await getContainerRuntimeClient()).image.pull(wanted, { force: true, platform: undefined })
    const pulled = await inspect(engine, wanted.string).catch(ignoreMissing)
    if (!pulled) throw new Error('the download did not finish')
    return pulled
  } catch (error) {
    if (error instanceof LabError) throw error
    const fix = 'Check its name and the network, and `docker login` if it is private.'
    throw new LabError('PULL_FAILED', `Could not pull ${name}: ${messageOf(error).trim()}. ${fix}`, { cause: error })
  }
}

async function inspect({ api }: Engine, tag: string): Promise<Image> {
  const { Id, Config } = await api.getImage(tag).inspect()
  // The image's own Size is the compressed one on engines that store images in containerd.
  const layers: { CreatedBy?: string; Size: number }[] = (await api.getImage(Id).history()) ?? []
  const own = layers.filter((layer) => !isCaStep(layer.CreatedBy ?? ''))
  return {
    id: Id,
    tag,
    env: Object.fromEntries((Config?.Env ?? []).map((pair) => pair.split(/=(.*)/s, 2))),
    user: Config?.User || '0',
    workdir: Config?.WorkingDir || '/',
    entrypoint: [Config?.Entrypoint ?? []].flat(),
    command: [Config?.Cmd ?? []].flat(),
    healthcheck: Object(Config).Healthcheck?.Test ?? [],
    volumes: Object.keys(Config?.Volumes ?? {}),
    ports: Object.keys(Config?.ExposedPorts ?? {}).flatMap((port) => Number(port.replace('/tcp', '')) || []),
    bytes: own.reduce((sum, layer) => sum + layer.Size, 0),
  }
}
