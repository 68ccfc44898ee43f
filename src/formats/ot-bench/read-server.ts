import type { ServerAddress } from '../../mcp/types.ts'
import type { Field } from './field.ts'
import type { Variables } from './variables.ts'

export type ServerEntry = ServerAddress & { name: string; timeoutSeconds?: number }

export function readTimeout(field: Field): number | undefined {
  return field.given?.number('a number of seconds', 2_000_000)
}

export function readServer(name: string, field: Field, variables: Variables, cwd: string): ServerEntry {
  const keys = field.keys('type', 'command', 'args', 'env', 'url', 'headers', 'timeout')
  const type = keys.type.given?.text().trim().toLowerCase()
  const common = { name, timeoutSeconds: readTimeout(keys.timeout) }
  if (type === 'stdio') {
    const args = variables.inArgs(keys.args)
    const env = [...keys.env.entries()].map(([key, value]) => [key, variables.inEnv(key, value)])
    return { ...common, type, command: variables.inServer(keys.command), args, env: Object.fromEntries(env), cwd }
  }
  if (type !== 'http') return keys.type.fail(`it must be stdio or http${type ? `, but it is "${type}"` : ''}.`)

  const url = variables.inServer(keys.url).trim()
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) keys.url.fail('it must be an http or https URL.')
  const { username, password } = new URL(url)
  if (username || password) keys.url.fail('it cannot hold a password. Give an Authorization under "headers".')
  const headers = [...keys.headers.entries()].map(([header, entry]) => {
    const value = variables.inHeader(header, entry)
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header) || /[^\t -~]/.test(value)) {
      entry.fail('a header needs a name without spaces, and a value of one line in ASCII.')
    }
    return [header, value]
  })
  return { ...common, type, url, headers: Object.fromEntries(headers) }
}
