import { randomUUID } from 'node:crypto'
import { pathToFileURL } from 'node:url'
import { BroadcastChannel } from 'node:worker_threads'
import type { TestProject } from 'vitest/node'
import { connect } from './calls.ts'

const INSTALLED = /\/node_modules\/.*\.[cm]?js$/

export type ModuleFunctions = { fetchModule(url: string, importer?: string): Promise<object> }

/** Gives the checkers' thread the project's modules as Vite has transformed them. Returns the name of the channel. */
export function serveModules(lab: TestProject): string {
  const channel = new BroadcastChannel(randomUUID())
  connect(channel, {
    async fetchModule(url, importer) {
      const { ssr } = lab.vite.environments
      const file = /^(\/(?!@id\/)|file:)/.test(url) && (await ssr.moduleGraph.ensureEntryFromUrl(url)).file
      if (file && INSTALLED.test(file)) return { externalize: pathToFileURL(file).href, type: 'module' }
      return { ...(await ssr.fetchModule(url, importer)), invalidate: false }
    },
  } satisfies ModuleFunctions)
  lab.vitest.onClose(() => channel.close())
  return channel.name
}
