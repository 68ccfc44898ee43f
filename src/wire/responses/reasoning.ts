import { type Fields, fieldsOf, stringOf } from '../json.ts'

const MARK = 'lab1:'

/** Some clients return only `encrypted_content`, so that carries the text. */
export function sealReasoning(text: string): string {
  return MARK + Buffer.from(text).toString('base64')
}

export function reasoningOfItem({ encrypted_content: sealed, content, summary }: Fields): string {
  if (typeof sealed === 'string' && sealed.startsWith(MARK)) {
    return Buffer.from(sealed.slice(MARK.length), 'base64').toString()
  }
  const joined = (parts: unknown): string =>
    Array.isArray(parts) ? parts.map((part) => stringOf(fieldsOf(part).text)).join('\n') : ''
  return joined(content) || joined(summary)
}
