import type { Sandbox } from '../../sandbox/types.ts'
import { LabError } from '../../util/errors.ts'

/** So many of the longest paths still fit in a command line. */
const WORDS = 200

/** Gives paths of the work tree the modes that their stored copies lack. */
export async function mendModes(sandbox: Sandbox, modes: readonly (readonly [string, number])[]): Promise<void> {
  for (const mode of new Set(modes.map(([, each]) => each))) {
    const paths = modes.flatMap(([path, each]) => (each === mode ? `./${path}` : []))
    // A file that is not this user's came with the image, and is as it was.
    await inBatches(sandbox, `chmod ${mode.toString(8)} "$@" || true`, paths)
  }
}

/** Gives links of the work tree new targets. */
export async function mendLinks(sandbox: Sandbox, links: readonly (readonly [string, string])[]): Promise<void> {
  await inBatches(sandbox, 'while [ $# != 0 ]; do ln -sfn "$2" "./$1"; shift 2; done', links.flat())
}

async function inBatches(sandbox: Sandbox, script: string, words: string[]): Promise<void> {
  while (words.length > 0) {
    const argv = [sandbox.bash, '-pec', `[ -z "$LAB_KIT" ] || PATH=$LAB_KIT/bin; ${script}`, 'bash']
    const { exitCode, stderr } = await sandbox.exec({ argv: [...argv, ...words.splice(0, WORDS)], cwd: 'work' })
    if (exitCode !== 0)
      throw new LabError('WORK_CUT', `The agent's work could not be laid out as it was: ${stderr.bytes}`)
  }
}
