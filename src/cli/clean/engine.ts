import { VOLUME_LABEL } from '../../sandbox/container/agent/volume.ts'
import { OWNER_LABEL } from '../../sandbox/container/container-spec.ts'
import type { Engine } from '../../sandbox/container/engine.ts'
import { leftoverContainers, removeContainer } from '../../sandbox/container/leftovers.ts'
import { BASE_REPOSITORY, KIT_REPOSITORY, TOOL_REPOSITORY } from '../../sandbox/container/recipe.ts'
import { LabError } from '../../util/errors.ts'
import type { Item } from './item.ts'

/** The tags that our builds give. Podman puts `localhost/` or `docker.io/library/` before them. */
const OUR_TAG = new RegExp(
  `^(localhost/|docker\\.io/library/)?(${BASE_REPOSITORY}:latest|(${BASE_REPOSITORY}|${KIT_REPOSITORY}|${TOOL_REPOSITORY}[a-z0-9-]+):[0-9a-f]{16})$`,
)

export async function containerItems(engine: Engine): Promise<Item[]> {
  return (await leftoverContainers(engine)).map((id) => ({
    label: `the container ${id.slice(0, 12)}`,
    remove: () => removeContainer(engine.api.getContainer(id)),
  }))
}

/** By tag and without force, so that an image that someone else has named or uses stays. The base goes last. */
export async function imageItems(engine: Engine): Promise<Item[]> {
  const { api } = engine
  const left = await leftoverContainers(engine)
  const ours = await api.listContainers({ all: true, filters: { label: [OWNER_LABEL] } })
  if (ours.some(({ Id }) => !left.includes(Id))) {
    throw new LabError(
      'IN_USE',
      `A sweep has containers on the engine at ${engine.endpoint}. Wait for it to end, or stop it.`,
    )
  }
  const tags = (await api.listImages()).flatMap(({ RepoTags }) => RepoTags ?? []).filter((tag) => OUR_TAG.test(tag))
  const depth = (tag: string): number =>
    [TOOL_REPOSITORY, KIT_REPOSITORY, BASE_REPOSITORY].findIndex((name) => tag.includes(name))
  const { Volumes } = await api.listVolumes({ filters: { label: [VOLUME_LABEL] } })
  return [
    ...(Volumes ?? []).map(({ Name }) => ({ label: `the volume ${Name}`, remove: () => api.getVolume(Name).remove() })),
    ...tags
      .sort((a, b) => depth(a) - depth(b))
      .map((tag) => ({ label: `the image ${tag}`, remove: () => api.getImage(tag).remove() })),
  ]
}
