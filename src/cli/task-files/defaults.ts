import { distinct } from '../../results/collections.ts'
import type { Settings } from '../../settings/settings.ts'
import { readSecrets, SECRETS_FILE } from '../../task-file/project.ts'
import type { Task } from '../../task-file/types.ts'
import { cliSettings } from '../context.ts'
import type { TaskInvocation } from '../run-task-files.ts'

const DEFAULT_MODEL = 'openai/gpt-5-mini'
/** No model has this name, so it is left only where none was chosen. */
const UNCHOSEN = '\0'

interface Defaults {
  settings: Settings
  flags: TaskInvocation['flags']
  /** What the user should know of the model before these tasks run. */
  notes(tasks: readonly Task[]): string[]
}

/** ot-bench's ways, wherever no setting says otherwise: one try, one task at a time, and the secrets file's endpoint. */
export async function benchDefaults(given: TaskInvocation['flags']): Promise<Defaults> {
  const set = await cliSettings(given, { attempts: 1, concurrency: 1, model: UNCHOSEN })
  const secrets = await readSecrets({ cwd: set.root, env: process.env })
  const [upstream, apiKey] = ['OPENAI_BASE_URL', 'OPENAI_API_KEY'].map((name) => secrets.get(name))
  const unset = set.source.kind === 'scripted'
  const chosen = set.model === UNCHOSEN ? undefined : set.model
  const flags = {
    ...given,
    attempts: set.attempts,
    concurrency: set.concurrency,
    ...(unset && upstream && { upstream, apiKey, model: chosen ?? DEFAULT_MODEL }),
  }
  return {
    settings: await cliSettings(flags),
    flags,
    notes(tasks) {
      const notes: string[] = []
      if (unset && upstream) notes.push(`Models are called at ${new URL(upstream).host}, as ${SECRETS_FILE} says.`)
      if (unset && !upstream && apiKey)
        notes.push(`OPENAI_API_KEY is not used: ${SECRETS_FILE} has no OPENAI_BASE_URL.`)
      const own = distinct(
        tasks.map((task) => (task.type === 'harness' && task.model !== chosen ? task.model : undefined)),
      )
      if (chosen && own.length > 0)
        notes.push(`Tasks keep the model that their file names (${own.join(', ')}), not ${chosen}.`)
      return notes
    },
  }
}
