// Makes the run in test/fixtures/stored-v1, or its like for a later schema_version:
//   npx tsx test/testing/store-run.ts test/fixtures/stored-v2
// It runs in containers, so that no path of this machine is in the trace.
import { cpSync, mkdirSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { startFakeUpstream } from '../../src/testing/fake-upstream.ts'
import { tempProject } from '../../src/testing/temp-project.ts'
import { packageRoot } from '../../src/util/package-root.ts'
import { mixedModel, mixedSweep, modelEnv } from './mixed-sweep.ts'

const [target] = process.argv.slice(2)
if (!target) throw new Error('Name the folder to make.')

const project = tempProject(mixedSweep(), { cleanUp: (work) => process.once('exit', work) })
const upstream = await startFakeUpstream(mixedModel)
const env = { ...modelEnv(upstream), LAB_RUNTIME: 'docker', LAB_TOOLS: 'planner,careless' }
const { output } = await project.vitest(['run', '--retry=1', '-t', '02-second'], env)
await upstream.close()
if (!output.includes('1 passed, 1 failed, 0 errored')) throw new Error(output)

const leaks = [project.dir, packageRoot, `${homedir()}/`, `${tmpdir()}/`].flatMap((path) => project.filesHolding(path))
if (leaks.length > 0) throw new Error(`A path of this machine is in:\n${leaks.join('\n')}`)

// A stored run is never replaced, so this fails if the folder exists.
mkdirSync(target)
cpSync(join(project.dir, '.lab'), join(target, 'data'), { recursive: true })
console.log((await project.lab(['baseline', resolve(target, 'baseline.json')])).output)
