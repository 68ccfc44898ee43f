import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../src/util/package-root.ts'

/** What a page has its reader do: the files that stand under their names, its commands, and the output that it quotes. */
export function guide(page) {
  const text = readFileSync(join(packageRoot, 'docs/guide', page), 'utf8')
  const blocks = [...text.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$/gms)]
  const linesIn = (wanted) =>
    blocks.flatMap(([, , language, body]) => (language === wanted ? body.trim().split('\n') : []))
  const files = Object.fromEntries(blocks.flatMap(([, name, , body]) => (name ? [[name, body]] : [])))
  return { files, commands: linesIn('sh'), output: linesIn('text') }
}
