import { accountOf } from './account.ts'
import { type Confinement, type ExecRequest, GUARD_CAPABILITY } from './protocol.ts'

/** These are the image's, and would upset the launcher's own programs, so its last step sets them. */
const LATE = /^(LD_\w+|LC_ALL|GLIBC_TUNABLES)$/
const LAST_STEP = `{ echo 1000 >/proc/self/oom_score_adj; "\${BASH%/*}/renice" -n 10 -p $$
while [ "$1" != -- ]; do export "$1"; shift; done; } 2>/dev/null
exec "$@" 3>&-`

/**
 * What goes before a command's own words. The shell closes the report that GNU time leaks, and turns a missing program
 * into status 127. In a container the command also loses the supervisor's privileges, and yields to it when CPU or
 * memory runs short.
 */
export function launcher(
  container: Confinement | undefined,
  { user, env }: ExecRequest,
): { words: string[]; env: ExecRequest['env'] } {
  if (!container) return { words: ['/bin/sh', '-c', 'exec "$@" 3>&-', 'sh'], env }
  const { programs, capable } = container
  const { uid, gid, groups } = accountOf(user ?? container.user)
  const late = Object.keys(env).filter((name) => LATE.test(name))
  const words = [
    `${programs}/setpriv`,
    `--reuid=${uid}`,
    `--regid=${gid}`,
    groups.length > 0 ? `--groups=${groups.join()}` : '--clear-groups',
    '--inh-caps=-all',
    '--ambient-caps=-all',
    `--bounding-set=-${capable ? process.env.LAB_GUARD || GUARD_CAPABILITY : 'all'}`,
    // -p keeps it from reading the image's BASH_ENV.
    ...[`${programs}/bash`, '-pc', LAST_STEP, 'sh', ...late.map((name) => `${name}=${env[name]}`), '--'],
  ]
  return { words, env: Object.fromEntries(Object.entries(env).filter(([name]) => !LATE.test(name))) }
}
