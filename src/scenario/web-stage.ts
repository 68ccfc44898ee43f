import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Script } from '../proxy/scripted/script.ts'
import type { Service } from '../sandbox/types.ts'
import type { StageOpener } from './scenario.ts'
import type { WebHandlers } from './types.ts'

const HOSTS = ['lab-web', 'tomolab-web']
const ORIGIN = new RegExp(`http://(${HOSTS.join('|')})(:80)?(?![\\w-]|\\.\\w)`, 'g')

const isNamed = (origin: string): boolean => HOSTS.includes(new URL(origin).hostname)

/**
 * Serves a scenario's web fixtures for one attempt, and records what was fetched. `asProxy` is for fixtures that name
 * the host inside work files: outside a container, `http_proxy` is then what leads such a request here.
 */
export function webStage(fixtures: { handlers?: WebHandlers; staticDir?: string }, asProxy = false): StageOpener {
  return async ({ traceDir }) => {
    const { serveWeb } = await import('./web.ts')
    const web = await serveWeb(fixtures)
    const service: Service = { port: 80, hosts: HOSTS, accept: (connection) => web.accept(connection) }
    return {
      services: [service],
      env(origin) {
        const url = origin(service)
        return {
          LAB_WEB_URL: url,
          ...(asProxy && !isNamed(url) && { http_proxy: url, no_proxy: '127.0.0.1,localhost' }),
        }
      },
      async close() {
        await web.close()
        await writeFile(join(traceDir, 'web.jsonl'), web.fetches.map((row) => `${JSON.stringify(row)}\n`).join(''))
        if (web.errors[0]) throw web.errors[0]
        return undefined
      },
    }
  }
}

/** The fixtures' host names resolve only in a container. Elsewhere, prompts and scripts get the real origin. */
export function localizeWeb(text: string, origin: string | undefined): string {
  return origin === undefined || isNamed(origin) ? text : text.replace(ORIGIN, origin)
}

export function localizeScript(script: Script, origin: string | undefined): Script {
  const prompts = script.prompts.map((turn) => ({
    ...turn,
    prompt: localizeWeb(turn.prompt, origin),
    steps: turn.steps.map((step) =>
      'command' in step ? { ...step, command: localizeWeb(step.command, origin) } : step,
    ),
  }))
  return { ...script, prompts }
}
