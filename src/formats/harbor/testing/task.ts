export const IMAGE = 'node:24-bookworm-slim'

/** A `test.sh` whose reward says whether a condition holds. */
export const rewardIf = (condition) =>
  `#!/bin/bash\nset -x\nif { ${condition}; } >&2; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n`

/** The files of a task in Harbor's format. One given as `null` is left out. */
export function harborTask(
  dir,
  { toml = '', solve = 'echo done > out.txt', test = rewardIf('grep done out.txt'), files = {} } = {},
) {
  const all = {
    'task.toml': toml,
    'instruction.md': 'Write done to out.txt.\n',
    'environment/Dockerfile': `FROM ${IMAGE}\nWORKDIR /app\n`,
    'solution/solve.sh': solve,
    'tests/test.sh': test,
    ...files,
  }
  return Object.fromEntries(
    Object.entries(all).flatMap(([path, text]) => (text === null ? [] : [[`${dir}/${path}`, text]])),
  )
}
