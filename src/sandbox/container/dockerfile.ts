const CA_DIR = '/etc/agent-lab-ca/'
export const CA_CONTEXT_DIR = '.agent-lab-ca/'
export const CA_BUNDLE = `${CA_DIR}bundle.crt`
export const CA_VARIABLES: readonly string[] = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'PIP_CERT',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
]

// ARG and not ENV: a build step sees them, and the image does not keep them.
const CA_STEPS = [
  `COPY ${CA_CONTEXT_DIR} ${CA_DIR}`,
  `ARG ${CA_VARIABLES.map((name) => `${name}=${CA_BUNDLE}`).join(' ')} APT_CONFIG=${CA_DIR}apt.conf`,
].join('\n')

const ANY = /^/
const BASE_NAME = /(?<=[\s="'])(?:localhost\/)?(?:agent-lab|tomolab)-base(?::latest)?(?=[\s"']|$)/

/** Whether a line of a build's log or an image's history is one of the steps that `rewrite` adds. */
export function isCaStep(step: string): boolean {
  return /\b(COPY \S+ (in )?|ARG NODE_EXTRA_CA_CERTS=)\/etc\/agent-lab-ca\//.test(step)
}

/** The text cut into instructions, each with its continuation lines. Joined by line breaks they are the text again. */
function instructions(text: string): string[] {
  const found: string[][] = []
  let open = false
  for (const line of text.split('\n')) {
    if (open) found.at(-1)?.push(line)
    else found.push([line])
    if (!/^\s*(#|$)/.test(line)) open = line.trimEnd().endsWith('\\')
  }
  return found.map((lines) => lines.join('\n'))
}

/** Points the base's names at the base that was built, and gives every stage the host's certificates. */
export function rewrite(text: string, { baseTag, ca }: { baseTag?: string; ca: boolean }): string {
  const rewritten = instructions(text).map((instruction) => {
    const named = baseTag && /^\s*(FROM\s|COPY\s+--from=|ARG\s)/i.test(instruction)
    const pointed = named ? instruction.replace(BASE_NAME, baseTag) : instruction
    return ca && /^\s*FROM\s/i.test(instruction) ? `${pointed}\n${CA_STEPS}` : pointed
  })
  return rewritten.join('\n')
}

/** Tells whether COPY or ADD may read an entry at the top of the context. In doubt it says yes. */
export function copiedBy(text: string): (name: string) => boolean {
  const patterns = instructions(text).flatMap((instruction) => {
    const joined = instruction.replace(/^\s*#.*\n/gm, '').replace(/\\\s*\n/g, '')
    const [, flags = '', rest] = /^\s*(?:COPY|ADD)\s+((?:--\S+\s+)*)(.*)/is.exec(joined) ?? []
    if (!rest || flags.includes('--from=')) return []
    const isList = /^\[\s*"[^"]*"(\s*,\s*"[^"]*")+\s*\]\s*$/.test(rest)
    if (/['\\]/.test(rest) || (!isList && rest.includes('"'))) return [ANY]
    const words = isList ? (rest.match(/"[^"]*"/g) ?? []).map((word) => word.slice(1, -1)) : rest.trim().split(/\s+/)
    return words.slice(0, -1).map(topPattern)
  })
  return (name) => patterns.some((pattern) => pattern.test(name))
}

function topPattern(source: string): RegExp {
  const parts = source.split('/')
  const top = parts.find((part) => part !== '' && part !== '.')
  if (top === undefined || parts.includes('..') || /[$[]/.test(top)) return ANY
  const escaped = top.replace(/[.+^{}()|\]]/g, '\\$&')
  return new RegExp(`^${escaped.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'su')
}
