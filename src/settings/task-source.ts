import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

/** What `LAB_TASKS` names. */
export interface TaskSource {
  /** Absolute; in a repository, from its root. */
  path: string
  git?: { url: string; revision: string }
  /** Which of the sets in one file. */
  part?: string
}

/** A name that says nothing without its folder's. */
const GENERIC = /^(tasks|data|test|dev|train|validation|registry|dataset|exercises|practice)(-\d+-of-\d+)?$/i

/** `PATH[#PART]`, or `URL[#REVISION[:PATH[#PART]]]`, where `@` may stand for the first `#`. */
export function parseTaskSource(text: string, cwd: string): TaskSource {
  if (existsSync(resolve(cwd, text))) return { path: resolve(cwd, text) }
  // As git tells a URL from a path: there is a colon before the first slash, and it is not a drive's.
  if (!/^[^/\\#]{2,}:/.test(text)) {
    const [, path = text, part] = /^(.+)#([^#]+)$/.exec(text) ?? []
    return { path: resolve(cwd, path), part }
  }
  // Before the end of the host's name, an `@` belongs to the login.
  const [, host = '', repo = '', revision, path = '', part] =
    /^([^:]*:(?:\/\/[^/]*)?)([^#@]*)(?:[#@]([^:#]*)(?::([^#]*))?(?:#(.*))?)?/.exec(text) ?? []
  return { git: { url: host + repo, revision: revision || 'HEAD' }, path, part }
}

/** The name that its results are kept under. */
export function setNameOf({ path, git, part }: TaskSource): string {
  if (part) return part
  const names = `${git?.url ?? ''}/${path}`
    .split(/[/\\:]/)
    .map((name) => name.replace(/\.(git|jsonl?|parquet|toml)$/i, ''))
    .filter((name) => name !== '' && name !== '.')
  const own = names.findLastIndex((name) => !GENERIC.test(name))
  const split = names.slice(own + 1).flatMap((name) => /^(test|dev|train|validation)/i.exec(name)?.[0] ?? [])
  return [names[own] ?? 'tasks', ...split].join('-')
}
