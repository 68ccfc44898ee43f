import { execFile } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'yaml'

/** Of GitHub's expressions, only what the workflows' `env` blocks use: a path, `toJSON` and `||`. */
function evaluate(expression, contexts) {
  const term = (text) => {
    const [, wrapped, path] = /^(toJSON\()?([\w.-]+)\)?$/.exec(text.trim())
    const [context, ...keys] = path.split('.')
    if (!contexts[context]) throw new Error(`The test gives no context for ${text}.`)
    const value = keys.reduce((parent, key) => parent?.[key], contexts[context])
    return wrapped ? JSON.stringify(value, null, 2) : String(value ?? '')
  }
  return expression.split('||').map(term).find(Boolean) ?? ''
}

/** A job of a workflow, whose `run` steps can be run by name as GitHub's runner would. */
export function workflowJob(text, name, { cwd, env = { PATH: process.env.PATH }, ...contexts }) {
  const workflow = parse(text)
  const job = workflow.jobs[name]
  const temp = mkdtempSync(join(tmpdir(), 'lab-runner-'))
  const set = {}
  const expand = (block = {}) =>
    Object.fromEntries(
      Object.entries(block).map(([key, value]) => [
        key,
        value.replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, { ...contexts, env: set })),
      ]),
    )
  Object.assign(set, expand(workflow.env), expand(job.env))
  const stepOf = (title) => job.steps.find((step) => step.name === title)
  const envOf = (title) => ({ ...set, ...expand(stepOf(title).env) })

  async function run(title) {
    const { run: script, shell } = stepOf(title)
    const files = { GITHUB_ENV: join(temp, 'env'), GITHUB_STEP_SUMMARY: join(temp, 'summary') }
    for (const file of Object.values(files)) writeFileSync(file, '')
    writeFileSync(join(temp, 'script'), script)
    const [program, ...args] = (shell ?? 'bash --noprofile --norc -eo pipefail {0}')
      .split(' ')
      .map((word) => word.replace('{0}', join(temp, 'script')))
    const options = { cwd, env: { ...env, ...files, RUNNER_TEMP: temp, ...envOf(title) } }
    const ran = await new Promise((resolve) =>
      execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ exitCode: error?.code ?? 0, output: stdout + stderr }),
      ),
    )
    for (const [, key, , value] of readFileSync(files.GITHUB_ENV, 'utf8').matchAll(/^(\w+)<<(\w+)\n(.*?)\n\2$/gms)) {
      set[key] = value
    }
    return { ...ran, summary: readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8') }
  }
  return { run, envOf, temp, [Symbol.dispose]: () => rmSync(temp, { recursive: true }) }
}
