import { readFileSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Vitest } from 'vitest/node'

const asset = (name: string): string => readFileSync(new URL(name, import.meta.url), 'utf8')

/** Puts `page.js` and `page.css` into the UI's page as Vitest writes it, so Vitest still decides who gets that. */
export function addToPage({ vite, config }: Vitest): void {
  const additions = `<style>${asset('page.css')}</style><script>${asset('page.js')}</script></head>`
  const handle = (request: IncomingMessage, response: ServerResponse, next: () => void): void => {
    if (request.url?.split('?')[0] === config.uiBase) {
      const write = response.write.bind(response)
      response.write = (html: unknown) => write(String(html).replace('</head>', () => additions))
    }
    next()
  }
  vite.middlewares.stack.unshift({ route: '', handle })
}
