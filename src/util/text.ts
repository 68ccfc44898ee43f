import { readFile } from 'node:fs/promises'

/** UTF-8 bytes as text, without a BOM and with LF line ends. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replaceAll('\r\n', '\n')
}

export async function readText(path: string): Promise<string> {
  return decodeText(await readFile(path))
}
