import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { FAULT_TABLE } from '../src/run/fault-table.ts'
import { settingsSchema } from '../src/settings/schema.ts'
import { variableOf } from '../src/settings/settings.ts'
import { packageRoot } from '../src/util/package-root.ts'

const read = (page) => readFileSync(join(packageRoot, page), 'utf8')
const rowsOf = (text) =>
  [...text.matchAll(/^\| `(.+?)` +\|(.*)\|$/gm)].map(([, name, rest]) => [
    name,
    ...rest.split('|').map((cell) => cell.trim()),
  ])
const docs = readdirSync(join(packageRoot, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)

it('documents every setting, with its default where that is a plain value', () => {
  const rows = rowsOf(read('docs/settings.md')).filter(([name]) => name.startsWith('LAB_'))
  expect(rows.map(([name]) => name).sort()).toEqual(Object.keys(settingsSchema.shape).map(variableOf).sort())
  const documented = Object.fromEntries(rows.map(([name, value]) => [name, value.replaceAll('`', '')]))
  for (const [key, value] of Object.entries(settingsSchema.parse({}))) {
    expect(documented[variableOf(key)], key).toBe(value === false ? 'off' : String(value))
  }
})

it('prints the fault table as the code has it', () => {
  const rows = rowsOf(read('docs/faults.md').split('## The fault table')[1])
  const policies = Object.entries(FAULT_TABLE).map(([ending, { verdict, rerun, stopsSweep }]) => [
    ending,
    verdict,
    rerun ? 'rerun for free' : stopsSweep ? 'stops the sweep' : '',
  ])
  expect(rows.map(([ending, , verdict, then]) => [ending, verdict, then])).toEqual(policies)
})

it('lists every page in the README', () => {
  expect(docs.filter((page) => !read('README.md').includes(`](${page})`))).toEqual([])
})

it.each(['README.md', 'CONTRIBUTING.md', ...docs])('%s links only to files and headings that exist', (page) => {
  const prose = read(page)
    .replace(/^```.*?^```$/gms, '')
    .replace(/`[^`\n]*`/g, '')
  const slug = (title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page
    if (!existsSync(join(packageRoot, target))) return true
    return anchor && ![...read(target).matchAll(/^#+ (.*)/gm)].some(([, title]) => slug(title) === anchor)
  })
  expect(broken.map(([link]) => link)).toEqual([])
})
