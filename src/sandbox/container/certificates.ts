import { readFile } from 'node:fs/promises'
import { text } from 'node:stream/consumers'
import { rootCertificates } from 'node:tls'
import { digest } from '../../util/digest.ts'
import { LabError, messageOf } from '../../util/errors.ts'
import { oncePerKey } from '../once-per-key.ts'
import { type Engine, ignoreMissing } from './engine.ts'

export const CA_REPOSITORY = 'agent-lab-ca'
export const CA_DIR = '/etc/agent-lab-ca/'
const BUNDLE = `${CA_DIR}bundle.crt`

export const CA_VARIABLES: Readonly<Record<string, string>> = {
  NODE_EXTRA_CA_CERTS: BUNDLE,
  SSL_CERT_FILE: BUNDLE,
  PIP_CERT: BUNDLE,
  REQUESTS_CA_BUNDLE: BUNDLE,
  CURL_CA_BUNDLE: BUNDLE,
  GIT_SSL_CAINFO: BUNDLE,
  APT_CONFIG: `${CA_DIR}apt.conf`,
}

/** What goes in `CA_DIR`. Most programs take a bundle in place of their own, not beside it, so it has the public roots too. */
export async function certificateFiles(): Promise<Record<string, string> | undefined> {
  const path = process.env.NODE_EXTRA_CA_CERTS
  if (!path) return undefined
  const extra = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new LabError('BAD_SETTING', `NODE_EXTRA_CA_CERTS names a file that cannot be read (${messageOf(error)})`)
  })
  // Only certificates: such a file sometimes holds a private key as well, and the bundle stays in the image.
  const added = extra.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []
  return {
    'apt.conf': `Acquire::https::CaInfo "${BUNDLE}";\n`,
    'bundle.crt': `${[...rootCertificates, ...added].join('\n')}\n`,
  }
}

const importing = oncePerKey<string>()

/** An image of those files alone. In a build's context, a `COPY .` would put them in the task's own folder. */
export async function certificateImage({ api }: Engine): Promise<string | undefined> {
  const files = await certificateFiles()
  if (!files) return undefined
  const tag = digest(files)
  const name = `${CA_REPOSITORY}:${tag}`
  return importing(name, async () => {
    if (await api.getImage(name).inspect().catch(ignoreMissing)) return name
    const { archiveOf, textFile } = await import('./context.ts')
    const archive = archiveOf(Object.entries(files).map(([file, content]) => textFile(file, content)))
    await text(await api.importImage(archive, { repo: CA_REPOSITORY, tag }))
    return name
  })
}
