import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { LabError } from '../../util/errors.ts'
import { readYaml } from './yaml-source.ts'

/** Where a run stands: what decides which config and secrets files it finds. */
export interface Whereabouts {
  cwd: string
  env: Readonly<Record<string, string | undefined>>
}

export interface Favourite {
  name: string
  /** A file, folder or glob. */
  path: string
}

export const SECRETS_FILE = 'bench-secrets.yaml'

export function projectDir({ cwd, env }: Whereabouts): string {
  const dir = resolve(cwd, env.OT_CWD || '.')
  if (existsSync(dir)) return dir
  throw new LabError('BAD_SETTING', `OT_CWD names ${dir}, which does not exist.`)
}

function firstExisting(where: Whereabouts, inProject: string[], inHome: string[]): string | undefined {
  const home = join(where.env.HOME || homedir(), '.onetool')
  const dir = projectDir(where)
  return [...inProject.map((path) => join(dir, path)), ...inHome.map((name) => join(home, name))].find(existsSync)
}

/** The variables of the nearest secrets file. */
export async function readSecrets(where: Whereabouts): Promise<Map<string, string>> {
  const path = firstExisting(where, [`.onetool/config/${SECRETS_FILE}`, `.onetool/${SECRETS_FILE}`], [SECRETS_FILE])
  if (!path) return new Map()
  const { top } = await readYaml(path).catch((error: LabError) => {
    // The parser's own words may quote a secret.
    throw new LabError(
      error.code,
      error.message.replace(
        /(:\d+): .*/s,
        '$1: this is not a "NAME: value" line in UTF-8. Put the value in single quotes, and give each name once.',
      ),
    )
  })
  return new Map([...top.entries()].flatMap(([name, field]) => (field.given ? [[name, field.raw()]] : [])))
}

/** The picker's favourites, from the config file. */
export async function readFavourites(where: Whereabouts): Promise<Favourite[]> {
  const path = configPath(where)
  if (!path) return []
  const favourites = (await readYaml(path)).top.keys('favorites').favorites.oneOrMore()
  return favourites.map((favourite) => {
    const { name, path } = favourite.keys('name', 'path')
    return { name: (name.given ?? path).raw(), path: path.raw() }
  })
}

function configPath(where: Whereabouts): string | undefined {
  const variable = ['OT_BENCH_CONFIG', 'BENCH_CONFIG'].find((name) => where.env[name])
  if (!variable) {
    const inProject = [
      '.onetool/ot-bench.yaml',
      'config/ot-bench.yaml',
      '.onetool/config/bench.yaml',
      '.onetool/bench.yaml',
    ]
    return firstExisting(where, inProject, ['ot-bench.yaml', 'bench.yaml'])
  }
  const path = resolve(where.cwd, where.env[variable] ?? '')
  if (existsSync(path)) return path
  throw new LabError('BAD_SETTING', `${variable} names ${path}, which does not exist.`)
}
