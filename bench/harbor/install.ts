import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { glob } from 'tinyglobby'
import { loadSettings } from '../../src/settings/settings.ts'

const VERSION = '0.26.0'
const exec = promisify(execFile)
const succeeds = (program: string, ...args: string[]): Promise<boolean> =>
  exec(program, args).then(Boolean, () => false)

/** Installs Harbor into the cache, and gives what runs its oracle on a task. That rejects unless every reward is 1. */
export async function installHarbor(scratch: string): Promise<(task: string, trials: number) => Promise<void>> {
  const prefix = join(loadSettings({ cwd: scratch }).cache, 'bench', `harbor-${VERSION}`)
  const program = join(prefix, 'bin/harbor')
  if (!existsSync(program)) {
    console.error(`Installing Harbor ${VERSION} in ${prefix}. It takes micromamba, or Python 3.12 and Docker Compose.`)
    if (await succeeds('micromamba', '--version')) {
      await exec('micromamba', ['create', '-qyp', prefix, '-c', 'conda-forge', 'python=3.12', 'pip', 'docker-compose'])
    } else await exec('python3', ['-m', 'venv', prefix])
    await exec(join(prefix, 'bin/python'), ['-m', 'pip', 'install', '--quiet', `harbor==${VERSION}`])
  }
  const { PATH, DOCKER_HOST } = process.env
  const env = { PATH, DOCKER_HOST, HOME: scratch, HARBOR_TELEMETRY: '0', LITELLM_LOCAL_MODEL_COST_MAP: 'True' }
  const compose = join(prefix, 'bin/docker-compose')
  if (existsSync(compose)) {
    await mkdir(join(scratch, '.docker/cli-plugins'), { recursive: true })
    await symlink(compose, join(scratch, '.docker/cli-plugins/docker-compose'))
  }
  // It needs only the engine's socket.
  const [command = program, ...offline] =
    !DOCKER_HOST && (await succeeds('unshare', '-n', 'true')) ? ['unshare', '-n', program] : []
  return async (task, trials) => {
    const jobs = await mkdtemp(join(scratch, 'jobs-'))
    await exec(
      command,
      [...offline, 'run', '-p', task, '-a', 'oracle', '-k', `${trials}`, '-n', '1', '-o', jobs, '-q'],
      { env },
    )
    const files = await glob('*/*/verifier/reward.txt', { cwd: jobs, absolute: true })
    const rewards = await Promise.all(files.map(async (file) => Number(await readFile(file, 'utf8'))))
    if (rewards.filter((reward) => reward === 1).length !== trials)
      throw new Error(`Harbor's rewards were [${rewards}].`)
  }
}
