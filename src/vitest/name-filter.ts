import type { Settings } from '../settings/settings.ts'

/**
 * Whether `-t` may select a case of a task. Vitest would find that out too, but only after every task was loaded and
 * registered. It joins the parts of a name with a space or with ` > `, by its version.
 */
export function mayMatch(
  pattern: RegExp,
  tools: readonly string[],
  { trials, models }: Settings,
): (id: string) => boolean {
  const ofTrials = trials > 1 ? Array.from({ length: trials }, (_, index) => [`trial ${index + 1}`]) : [[]]
  const labels =
    models.length > 0 ? models.flatMap(({ modelName }) => ofTrials.map((trial) => [modelName, ...trial])) : ofTrials
  const endings = labels.flatMap((label) =>
    tools.flatMap((tool) => [' ', ' > '].map((joint) => ['', ...label, tool, `${tool} passes`].join(joint))),
  )
  return (id) => endings.some((ending) => `${id}${ending}`.search(pattern) >= 0)
}
