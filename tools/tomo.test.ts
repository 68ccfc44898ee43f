import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, it, onTestFinished } from 'vitest'
import { parse } from 'yaml'

// The real program could not be installed, so this shows only what the adapter hands to it.
const STAND_IN = `#!/usr/bin/env node
const { readFileSync } = require('node:fs')
const args = process.argv.slice(2)
console.log(JSON.stringify({ args, config: readFileSync(args[1], 'utf8') }))`

it('hands a stand-in for tomo its config and the prompt, and turns its questions off', () => {
  const root = mkdtempSync(join(tmpdir(), 'tomo é '))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const [HOME, LAB_WORK, LAB_TRACE] = ['home', 'work', 'trace'].map((name) => join(root, name))
  for (const dir of [HOME, LAB_WORK, LAB_TRACE]) mkdirSync(dir)
  const prompt = `--help "me" with $HOME,\nit's \`late\``
  writeFileSync(join(root, 'tomo'), STAND_IN, { mode: 0o755 })
  writeFileSync(join(root, 'prompt.txt'), prompt)
  const env = {
    ...{ HOME, LAB_WORK, LAB_TRACE, LAB_SCENARIO: root, LAB_API_KEY: 'dummy-token' },
    PATH: [root, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    LAB_BASE_URL: 'http://127.0.0.1:1/v1',
    LAB_MODEL: 'org/"m": free',
  }

  const adapter = fileURLToPath(new URL('tomo/adapter.sh', import.meta.url))
  const seen = JSON.parse(execFileSync('bash', [adapter], { cwd: LAB_WORK, env, encoding: 'utf8' }))

  expect(seen).toMatchObject({ args: ['--config', expect.any(String), '--yolo', '-p', prompt] })
  expect(parse(seen.config)).toMatchObject({
    default_model: 'lab/org/"m": free',
    workspace: LAB_WORK,
    providers: { lab: { type: 'openai', api_key: 'dummy-token', base_url: env.LAB_BASE_URL } },
  })
  expect(readFileSync(join(LAB_TRACE, 'config.yaml'), 'utf8')).not.toContain('dummy-token')
  expect(readdirSync(LAB_WORK)).toEqual([])
})
