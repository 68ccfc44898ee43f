import type { Field } from './field.ts'
import { SECRETS_FILE, type Whereabouts } from './project.ts'

const VARIABLE = /\$\{([^{}:]+)(?::-([^}]*))?\}/g
const SECRET_NAME =
  /(key|token|secret|pass(word|wd|phrase)|credential|authorization|cookie|(^|[^a-z])(auth|pass|pat))s?($|[^a-z])/i
/** `TOKEN_FILE` and `--auth-mode` hold no secret, and hiding their values would garble a server's replies. */
const POINTER_NAME = /[_-](file|path|dir|mode|type|method)$/i
const URL_PASSWORD = /:\/\/([^\s/:@]*):([^\s/@]+)@/g
/** As in `?api_key=VALUE` and `--token=VALUE`. */
const ASSIGNMENT = /(?<![\w-])([\w-]+)=([^\s&;]+)/g

/** Expands `${NAME}` and `${NAME:-default}`, and keeps track of which values have to be kept secret. */
export class Variables {
  readonly #file: ReadonlyMap<string, string>
  readonly #env: Whereabouts['env']
  readonly #secrets = new Set<string>()
  /** Values from the secrets file that a task spells out, such as a folder in a prompt. */
  readonly #spelled = new Set<string>()
  readonly #forServers = new Set<string>()

  constructor(file: ReadonlyMap<string, string>, env: Whereabouts['env']) {
    this.#file = file
    this.#env = env
  }

  /** What is named like a secret, and whatever else of the secrets file only servers are given. */
  get secrets(): string[] {
    return [...new Set([...this.#secrets, ...[...this.#forServers].filter((value) => !this.#spelled.has(value))])]
  }

  inTask(text: string, field: Field): string {
    return this.#expand(text, this.#spelled, (name, fallback) => fallback ?? unset(name, field))
  }

  /** Warns when text that a model will read holds a secret. */
  checkPrompt(field: Field): void {
    const text = field.given?.text()
    if ([...this.#secrets].some((secret) => text !== field.given?.raw() && text?.includes(secret))) {
      field.warn('it holds a secret, which the model and the trace will then have. Pass it to the server instead.')
    }
  }

  inServer(field: Field): string {
    const value = this.#expand(field.raw(), this.#forServers, (name, fallback) => fallback ?? unset(name, field))
    this.#noteParts(value)
    return value
  }

  inArgs(field: Field): string[] {
    const args = field.items().map((arg) => (arg.kind === 'scalar' && !arg.given ? '' : this.inServer(arg)))
    args.forEach((arg, index) => {
      const next = args[index + 1]
      if (/^--[\w-]+$/.test(arg) && !next?.startsWith('-')) this.#note(arg, next)
    })
    return args
  }

  inHeader(header: string, field: Field): string {
    const value = field.given ? this.inServer(field).trim() : ''
    this.#note(header, value.replace(/^(bearer|basic|token) +/i, ''))
    return value
  }

  /** Only a server's `env` may draw on the harness's own environment. */
  inEnv(key: string, field: Field): string {
    const value = this.#expand(field.given?.raw() ?? '', this.#forServers, (name, fallback) => {
      const inherited = this.#env[name] || undefined
      this.#note(name, inherited)
      if ((inherited ?? fallback) === undefined) field.warn(`\${${name}} is not set, so it is empty.`)
      return inherited ?? fallback ?? ''
    })
    this.#note(key, value)
    this.#noteParts(value)
    return value
  }

  #expand(text: string, used: Set<string>, otherwise: (name: string, fallback?: string) => string): string {
    return text.replace(VARIABLE, (_, name: string, fallback?: string) => {
      const value = this.#file.get(name)
      if (value === undefined) return otherwise(name, fallback)
      used.add(value)
      this.#note(name, value)
      return value
    })
  }

  #noteParts(text: string): void {
    // `postgres:postgres@` hides nothing, and that word is all over its server's replies.
    for (const [, user, password] of text.matchAll(URL_PASSWORD)) if (password !== user) this.#note('pass', password)
    for (const [, name = '', value] of text.matchAll(ASSIGNMENT)) this.#note(name, value)
  }

  #note(name: string, value: string | undefined): void {
    if (value && SECRET_NAME.test(name) && !POINTER_NAME.test(name)) this.#secrets.add(value)
  }
}

function unset(name: string, field: Field): never {
  return field.fail(
    `\${${name}} has no value. Set it in .onetool/${SECRETS_FILE}, or write \${${name}:-default}. Only a server's "env" reads the environment.`,
  )
}
