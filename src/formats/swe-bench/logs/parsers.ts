import { django } from './django.ts'
import type { LogParser } from './lines.ts'
import { matplotlib, seaborn, summary, summaryWithPaths, wholeNames } from './pytest.ts'
import { sympy } from './sympy.ts'

const USERS: [LogParser, string[]][] = [
  [summary, ['pytest', 'astroid', 'flask', 'marshmallow', 'pvlib', 'pyvista', 'sqlfluff', 'xarray']],
  [summaryWithPaths, ['pytest_options', 'pydicom', 'pylint', 'requests']],
  [wholeNames, ['pytest_v2', 'astropy', 'scikit', 'sphinx']],
  [django, ['django']],
  [matplotlib, ['matplotlib']],
  [seaborn, ['seaborn']],
  [sympy, ['sympy']],
]

/**
 * By the name in a row's `log_parser`. The rows' lists of tests were made with the official parsers, so each of these
 * has to give the same names, oddities included.
 */
export const PARSERS: ReadonlyMap<string, LogParser> = new Map(
  USERS.flatMap(([parser, names]) => names.map((name) => [`parse_log_${name}`, parser] as const)),
)
