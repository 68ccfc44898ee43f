import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parse, stringify } from 'yaml'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { readTaskFile } from './read-task-file.ts'
import { read, withTask } from './testing/read.ts'

const SAMPLE = `defaults:
  timeout: 60
  model: some/model
evaluators:
  accuracy:
    model: some/judge
    prompt: |
      Response: {response}
      Return JSON: {"score": <0-100>}
scenarios:
  - name: Café
    tasks:
      - name: "search:base"
        server:              # none
        tags:
        evaluate: accuracy
        prompt: "Search"
      - name: two
        server: [one, web]
        model: other/model
        timeout: 5
        tags: [a, b]
        prompt: |
          first
          line
          ---PROMPT---
          ---PROMPT---
          second
      - name: call
        server: one
        tool: add
        arguments: {a: 1, b: [true, null, "2"]}
servers:
  one:
    type: stdio
    command: uv
    args: ["run", "serve"]
  web:
    type: http
    url: http://127.0.0.1:1/mcp
    timeout: 2
`

const tasksOf = async (yaml) =>
  (await read(yaml)).tasks.map((task) => ({ ...task, servers: task.servers.map(({ cwd, ...server }) => server) }))

it('reads both types of task, with the defaults of the file', async () => {
  expect(await tasksOf(SAMPLE)).toMatchObject([
    {
      id: 'bench/Café/search:base',
      type: 'harness',
      servers: [],
      tags: [],
      model: 'some/model',
      timeoutSeconds: 60,
      evaluator: { judge: { model: 'some/judge', prompt: 'Response: {response}\nReturn JSON: {"score": <0-100>}\n' } },
    },
    {
      model: 'other/model',
      prompts: ['first\nline', 'second'],
      servers: [
        { name: 'one', command: 'uv', args: ['run', 'serve'], timeoutSeconds: 5 },
        { name: 'web', url: 'http://127.0.0.1:1/mcp', timeoutSeconds: 2 },
      ],
    },
    { type: 'direct', tool: 'add', arguments: { a: 1, b: [true, null, '2'] } },
  ])
})

it.each([
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['CR', SAMPLE.replaceAll('\n', '\r')],
  ['a BOM', `\ufeff${SAMPLE}`],
  ['document marks', `---\n${SAMPLE}...\n`],
  ['a closing ---', `${SAMPLE}---\n`],
  ['no last line end', SAMPLE.trimEnd()],
  ['single quotes', stringify(parse(SAMPLE), { defaultStringType: 'QUOTE_SINGLE' })],
  ['double quotes', stringify(parse(SAMPLE), { defaultStringType: 'QUOTE_DOUBLE', indentSeq: false, indent: 4 })],
  ['JSON', JSON.stringify(parse(SAMPLE), null, '\t')],
  ['a quoted number', SAMPLE.replace('60', '"60"')],
  ['an upper-case type', SAMPLE.replace('stdio', 'STDIO')],
  ['an empty list item', SAMPLE.replace('    tasks:\n', '    tasks:\n      -\n')],
  ['empty values', SAMPLE.replace('tool: add', 'tool: add\n        type:\n        timeout: ~\n        evaluate: ""')],
  ['a merge key', `x-base: &base {timeout: 60, model: no}\n${SAMPLE.replace('timeout: 60', '<<: *base')}`],
])('reads the same tasks from a file saved with %s', async (_, yaml) => {
  expect(await tasksOf(yaml)).toEqual(await tasksOf(SAMPLE))
})

it('keeps text as it was typed, and reads arguments as Python does', async () => {
  const yaml = withTask('server: s', 'tool: 1.10', 'tags: [007, no]', 'arguments: {a: yes, b: "yes", c: 1.5, d: ""}')
  expect((await read(yaml)).tasks[0]).toMatchObject({
    tool: '1.10',
    tags: ['007', 'no'],
    arguments: { a: true, b: 'yes', c: 1.5, d: '' },
  })
})

it('gives tasks of the same name ids of their own', async () => {
  const { tasks } = await read(`${withTask('prompt: a')}\n      - { name: t, prompt: b }`)
  expect(tasks.map(({ id }) => id)).toEqual(['bench/g/t', 'bench/g/t #2'])
})

it('warns of what it does not use', async () => {
  const { warnings } = await read(`${withTask('prompt: p', 'colour: red')}\nevaluate: old`)
  expect(warnings).toEqual([
    expect.stringContaining('bench.yaml:8: evaluate: it applies to no task'),
    expect.stringContaining('bench.yaml:7: scenarios[0].tasks[0].colour: this key is ignored'),
  ])
})

describe('a mistake names its file, line and key', () => {
  it.each([
    [['prompt: p', 'server: t'], 7, 'server: there is no server "t". Did you mean "s"?'],
    [['prompt: p', 'evaluate: nope'], 7, 'evaluate: there is no evaluator "nope"'],
    [['prompt: p', 'evalute: {regex: a}'], 7, 'evalute: there is no such key. Did you mean "evaluate"?'],
    [['Prompt: p'], 6, 'Prompt: there is no such key'],
    [['prompt:'], 6, 'prompt: a task needs a prompt'],
    [['prompt: ---PROMPT---'], 6, 'prompt: a task needs a prompt'],
    [['prompt: [a, b]'], 6, 'prompt: it must be text'],
    [['tool: x'], 5, 'server: a direct task needs a server'],
    [['type: agent'], 6, 'type: it must be harness or direct'],
    [['prompt: p', 'timeout: 5s'], 7, 'timeout: it must be a number of seconds'],
    [['server: s', 'tool: x', 'arguments: {n: 9007199254740993}'], 8, 'arguments.n: 9007199254740993 cannot be sent'],
    [['server: s', 'tool: x', 'arguments: {mode: 0755}'], 8, 'arguments.mode: 0755 means different things'],
    [['prompt: p', 'evaluate: {expected: 4821e07}'], 7, 'evaluate.expected: 4821e07 means different things'],
    [['server: s', 'tool: x', 'arguments: {mode: 0o17}'], 8, 'arguments.mode: 0o17 means different things'],
    [['server: s', 'tool: x', 'arguments: {n: 1_000}'], 8, 'arguments.n: 1_000 means different things'],
    [['prompt: p', 'evaluate: {regex: "(a"}'], 7, 'evaluate.regex: this pattern cannot be used'],
    [['prompt: p', 'evaluate: {regex: "\\bword"}'], 7, 'evaluate.regex: in double quotes, \\b is a backspace'],
    [['prompt: p', 'evaluate: {expected: }'], 7, 'evaluate: an evaluator needs a value'],
    [['prompt: p', 'evaluate: {expected: []}'], 7, 'evaluate.expected: it is empty'],
    [['prompt: p', 'evaluate: {prompt: Rate it}'], 7, 'evaluate.prompt: it has no {response}'],
    [['prompt: p', 'evaluate: {regex: a, expect_match: maybe}'], 7, 'evaluate.expect_match: it must be true or false'],
    [['prompt: p', 'scripted: [{}, {}]'], 7, 'scripted: it needs one entry for each prompt'],
    [['prompt: *bold'], 6, 'prompt: there is no anchor &bold'],
  ])('%j', async (lines, line, message) => {
    await expect(read(withTask(...lines))).rejects.toThrow(`bench.yaml:${line}: scenarios[0].tasks[0].${message}`)
  })

  it.each([
    ['a repeated key', withTask('prompt: a', 'prompt: b'), /bench.yaml:7: prompt: .*Remove one/],
    ['a colon in bare text', withTask('prompt: a: b'), /bench.yaml:6: .*quote text/],
    ['a backslash in double quotes', withTask('prompt: "\\d"'), /bench.yaml:6: prompt: .*single quotes/],
    ['a Markdown fence', `\`\`\`yaml\n${SAMPLE}`, /bench.yaml:1: .*Remove any ``` line/],
    ['a tab', 'defaults:\n\ttimeout: 1', /bench.yaml:2: .*Indent with spaces/],
    ['a second document', `${withTask('prompt: p')}\n---\na: 1`, /bench.yaml:7: a second YAML document/],
    ['no task', '', /bench.yaml:1: scenarios: there is no task/],
    ['no server type', 'servers:\n  s:\n    command: x', /bench.yaml:2: servers.s.type: it must be stdio or http/],
    ['a bad URL', 'servers:\n  s: {type: http, url: "localhost:1"}', /bench.yaml:2: servers.s.url: it must be an http/],
    ['a password in a URL', 'servers:\n  s: {type: http, url: "http://a:b@127.0.0.1"}', /servers.s.url: .*"headers"/],
    ['Latin-1', Buffer.from(SAMPLE, 'latin1'), /bench.yaml:11: this is not UTF-8/],
    ['UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le'), /bench.yaml:1: this is not UTF-8/],
    ['too much', '#'.repeat(3 << 20), /bench.yaml is over 2 MiB/],
    ['an anchor that holds itself', withTask('server: s', 'tool: x', 'arguments: &a {b: *a}'), /nested more than/],
  ])('%s', async (_, yaml, message) => {
    await expect(read(yaml)).rejects.toThrow(message)
  })
})

it('reads a damaged file or refuses it with a place, and never crashes', async () => {
  const cwd = await tempTree()
  const piece = fc.constantFrom(
    '',
    '\n',
    ' ',
    ': ',
    '- ',
    '"',
    '[',
    '{',
    '}',
    '*a',
    '&a ',
    '!',
    '<<: ',
    '~',
    '${',
    '? ',
  )
  const edits = fc.array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(12), piece), { minLength: 1, maxLength: 3 })
  const property = fc.asyncProperty(edits, async (list) => {
    const yaml = list.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), SAMPLE)
    writeFileSync(join(cwd, 'bench.yaml'), yaml)
    await readTaskFile('bench.yaml', { cwd, env: { HOME: cwd } }).catch((error) => {
      expect(error).toMatchObject({ code: 'BAD_TASK_FILE', message: expect.stringMatching(/bench\.yaml:\d+: /) })
    })
  })
  await fc.assert(property, { seed: 6, numRuns: 300 })
})
