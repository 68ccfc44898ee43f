import { createRequire } from 'node:module'
import { dirname } from 'node:path'

/** The folder that holds the shipped `tools/` and `scenarios/`, in a checkout and once installed. */
export const packageRoot: string = dirname(createRequire(import.meta.url).resolve('vitest-agent-lab/package.json'))
