import { lstatSync, readdirSync, type Stats, statfsSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate, setTimeout } from 'node:timers/promises'
import { readIfThere } from './read-if-there.ts'
import { allow } from './send-tree.ts'

/** Whether an entry, or anything below it, may differ from the start. */
export type Touched = (path: string, stats: Stats) => boolean

const OVERLAY = 0x794c7630
/** Some file systems keep whole seconds. */
const CLOCK_SLACK_MS = 1000

/**
 * Takes the tree as it is now for the start. Both ways go by ctime, which the kernel sets at every change and no program
 * can set back. `baked` says that the tree came with the image.
 */
export async function markStart(root: string, scratch: string, baked: boolean): Promise<() => Promise<Touched>> {
  if (baked && copiesUpFolders(root)) {
    return async () => (_, stats) => stats.ctimeMs >= performance.timeOrigin - CLOCK_SLACK_MS
  }
  const start = new Map<string, string>()
  await walk(root, '', (path, stats) => Boolean(start.set(path, stamp(stats))))
  await nextTick(join(scratch, 'clock'))
  return async () => {
    const touched = new Set<string>()
    await walk(root, '', (path, stats, below) => (below || start.get(path) !== stamp(stats)) && !!touched.add(path))
    return (path) => touched.has(path)
  }
}

/**
 * On an overlay, the first change to a file copies every folder above it, so an old folder holds nothing new and need
 * not be entered. That fails for another mount in the tree, and where folders or hard links move without a copy.
 */
function copiesUpFolders(root: string): boolean {
  const mounts = readIfThere('/proc/self/mountinfo')
    .split('\n')
    .map((line) => line.split(' '))
  const options = mounts.findLast((fields) => fields[4] === '/')?.at(-1) ?? ''
  const isOff = (feature: string): boolean => {
    const own = new RegExp(`,${feature}=(\\w+)`).exec(options)?.[1]
    return own ? own !== 'on' : readIfThere(`/sys/module/overlay/parameters/${feature}`) === 'N\n'
  }
  const points = mounts.map(([, , , , point = '']) => point.replaceAll('\\040', ' '))
  const hasMount = points.some((point) => `${point}/`.startsWith(`${root}/`))
  return statfsSync(root).type === OVERLAY && !hasMount && isOff('redirect_dir') && isOff('index')
}

function stamp({ ino, ctimeMs }: Stats): string {
  return `${ino}:${ctimeMs}`
}

/** A folder is visited after its entries, and told whether `visit` said yes to any. What cannot be read counts as a yes. */
async function walk(
  root: string,
  folder: string,
  visit: (path: string, stats: Stats, below: boolean) => boolean,
): Promise<boolean> {
  await setImmediate()
  let names: string[]
  try {
    if (!lstatSync(join(root, folder)).isDirectory()) return true
    allow(join(root, folder), 0o500)
    names = readdirSync(join(root, folder))
  } catch {
    return true
  }
  let any = false
  for (const name of names) {
    const path = folder ? `${folder}/${name}` : name
    const stats = statIfPossible(`${root}/${path}`)
    if (!stats || visit(path, stats, stats.isDirectory() && (await walk(root, path, visit)))) any = true
  }
  return any
}

function statIfPossible(path: string): Stats | undefined {
  try {
    return lstatSync(path)
  } catch {
    return undefined
  }
}

/** A change in the same tick of the file system's clock as the last one would leave its ctime as it is. */
async function nextTick(probe: string): Promise<void> {
  const now = (): number => {
    writeFileSync(probe, '.')
    return statSync(probe).ctimeMs
  }
  const before = now()
  do await setTimeout(10)
  while (now() === before)
}
