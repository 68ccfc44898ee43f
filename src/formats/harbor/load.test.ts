// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the templates of task.toml and Compose
import { symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { loadSettings } from '../../settings/settings.ts'
import { manifestSchema } from '../../tool/manifest.ts'
import { loadTask } from './scenario.ts'
import { openSet } from './sets.ts'
import { harborTask } from './testing/task.ts'

const tool = (manifest = {}) => ({ name: 'agent', manifest: manifestSchema.parse(manifest), dirs: [] })

async function load(toml, files = {}, env = {}) {
  const cwd = await tempTree(harborTask('t', { toml, files }))
  const settings = loadSettings({ cwd, env })
  const scenario = await loadTask('t', join(cwd, 't'), settings)
  return { ...scenario, skip: (manifest) => scenario.obstacle(tool(manifest), settings) }
}
const compose = (yaml, env = {}, files = {}) => load('', { 'environment/docker-compose.yaml': yaml, ...files }, env)

describe('task.toml', () => {
  it('is read as saved on Windows, with older spellings and keys of the future', async () => {
    const toml = `\ufeffversion = "1.0"\nnew_key = 1\n[metadata]\ndifficulty = "very hard"\ntags = ["a", 3]
      [task]\nname = "o/t"\ndescription = "About"\nkeywords = ["b", "a"]\n[agent]\ntimeout_sec = 1200.0\n[verifier]\ntimeout_sec = 3600
      [environment]\nallow_internet = false\nmemory = "1.5G"\nstorage = "10G"\ncpus = 0.5\nos = "Linux"\ngpus = 0`
    const instruction = '<!-- a canary GUID -->\n# CANARY\n\n# Title\n# canary stays\n'
    const files = { 'instruction.md': null, 'Instruction.MD': `\ufeff${instruction.replaceAll('\n', '\r\n')}` }
    expect(await load(toml.replaceAll('\n', '\r\n'), files)).toMatchObject({
      description: 'About',
      tags: ['very-hard', 'a', 'b'],
      prompts: ['# Title\n# canary stays\n'],
      network: false,
      limits: { timeoutSeconds: 1200 },
      checkSeconds: 4500,
      environment: { workdir: '.', buildTimeoutSeconds: 600, resources: { memoryMb: 1536, cpus: 0.5 } },
    })
  })

  it("leaves an agent without a time limit, unless the user has set one for tasks that don't", async () => {
    const seconds = async (toml, env) => (await load(toml, {}, env)).limits.timeoutSeconds
    const env = { LAB_ATTEMPT_TIMEOUT: '5' }
    expect([await seconds('', {}), await seconds('', env), await seconds('agent.timeout_sec = 9', env)]).toEqual([
      0, 5, 9,
    ])
  })

  it('pulls docker_image unless a build is asked for and possible', async () => {
    const toml = 'environment.docker_image = "ready:1"'
    const build = { LAB_TASK_IMAGES: 'build' }
    expect((await load(toml)).environment.image).toBe('ready:1')
    expect((await load(toml, {}, build)).environment).toMatchObject({
      dockerfile: expect.stringMatching(/Dockerfile$/),
    })
    expect((await load(toml, { 'environment/Dockerfile': null }, build)).environment.image).toBe('ready:1')
    expect((await load(toml, {}, { LAB_TASK_IMAGE: 'mirror/{id}/{image}' })).environment.image).toBe('mirror/t/ready:1')
  })

  it.each([
    ['', {}, true],
    ['', { LAB_BUILD_NETWORK: 'host' }, ['*']],
    ['', { LAB_BUILD_NETWORK: 'host', LAB_TASK_NETWORK: 'direct' }, true],
    ['', { LAB_TASK_NETWORK: 'a.test' }, ['a.test']],
    ['agent.network_mode = "no-network"', {}, ['*']],
    ['environment.network_mode = "no-network"\nverifier.network_mode = "public"', {}, []],
    [
      '[environment]\nnetwork_mode = "allowlist"\nallowed_hosts = ["*.a.test", "10.0.0.0/8"]',
      {},
      ['*.a.test', '10.0.0.0/8'],
    ],
  ])('gives %j with %j the network %j', async (toml, env, network) => {
    expect((await load(toml, {}, env)).network).toEqual(network)
  })

  it("gives a task only the variables that are allowed, and never the model's key", async () => {
    const toml = '[environment.env]\nA = "${MINE}"\nB = "${OTHER:-none}"\nC = "${COPY:-}"\nD = "x${MINE}"'
    const env = {
      MINE: 'm',
      OTHER: 'o',
      COPY: 'Bearer sk-1',
      LAB_API_KEY: 'sk-1',
      LAB_UPSTREAM: 'http://127.0.0.1:1/v1',
      LAB_TASK_ENV: 'MINE,COPY',
    }
    expect((await load(toml, {}, env)).environment.env).toEqual({ A: 'm', B: 'none', C: '', D: 'x${MINE}' })
    const asksForKey = await load('verifier.env.K = "${LAB_API_KEY}"', {}, { ...env, LAB_TASK_ENV: 'LAB_API_KEY' })
    expect(asksForKey.skip()).toContain('needs the variable LAB_API_KEY')
    const forSolution = await load('solution.env.K = "${OTHER}"')
    expect([forSolution.skip({ control: true }), forSolution.skip({ control: true, solution: true })]).toEqual([
      undefined,
      expect.stringContaining('OTHER'),
    ])
  })

  it.each([
    ['[environment]\ngpus = 1\ngpu_types = ["H100"]', 'a GPU (H100)'],
    ['environment.os = "windows"', 'Windows'],
    ['environment.tpu = { type = "v6e", topology = "2x2" }', 'a TPU'],
    ['verifier.environment.gpus = 1', 'a GPU'],
    ['environment.skills_dir = "/skills"', "agent cannot load the task's skills"],
    ['[[environment.mcp_servers]]\nname = "m"\nurl = "http://m/sse"', "agent cannot attach the task's MCP servers"],
  ])('skips %j', async (toml, reason) => {
    expect((await load(toml)).skip()).toContain(reason)
  })

  it.each([
    ['agent.timeout_sec = "soon"', {}, /task\.toml: field "agent\.timeout_sec"/],
    ['environment.memory = "lots"', {}, /field "environment\.memory": expected a size/],
    ['agent.allowed_hosts = ["a.test"]', {}, /field "agent\.allowed_hosts": it needs network_mode/],
    ['[agent]\nnetwork_mode = "allowlist"\nallowed_hosts = ["https://a.test"]', {}, /allowed_hosts.*no scheme/],
    ['artifacts = ["/a/../b"]', {}, /field "artifacts\.0\.source"/],
    ['artifacts = [{ source = "/a", service = "db" }]', {}, /field "artifacts": there is no service db/],
    ['[[steps]]\nname = "../x"', {}, /field "steps\.0\.name"/],
    ['[[steps]]\nname = "one"', {}, /steps\/one\/instruction\.md is missing/],
    ['[agent', {}, /task\.toml: Invalid TOML/],
    ['', { 'tests/test.sh': null }, /tests\/test\.sh is missing/],
    ['', { 'instruction.md': '# canary\n' }, /instruction\.md is empty/],
    ['', { 'environment/Dockerfile': null }, /no environment\/Dockerfile/],
    ['', { 'environment/docker-compose.yaml': 'services: [' }, /docker-compose\.yaml is not valid YAML/],
    ['', { 'environment/docker-compose.yaml': 'services: {db: {expose: 1}}' }, /field "services\.db\.expose"/],
    ['', { 'environment/docker-compose.yaml': 'services: {db: {build: ../..}}' }, /leads outside its task/],
  ])('names the file and field of %j %j', async (toml, files, problem) => {
    await expect(load(toml, files)).rejects.toThrow(problem)
  })

  it('reads nothing through a link that leaves the task', async () => {
    const cwd = await tempTree({ ...harborTask('t', { files: { 'instruction.md': null } }), private: 'mine' })
    symlinkSync('../private', join(cwd, 't/instruction.md'))
    await expect(loadTask('t', join(cwd, 't'), loadSettings({ cwd, env: {} }))).rejects.toThrow(
      'leads outside its task',
    )
  })
})

describe('a compose file', () => {
  it('becomes services and an overlay', async () => {
    const yaml = `
x-common: &common { image: "db:\${TAG:-\${ALSO:-7}}", env_file: db.env }
services:
  main:
    build: { context: "\${CONTEXT_DIR}", args: [A=1] }
    working_dir: /srv
    environment: [PRICE=$$5, MINE, "UNSET=\${NOT_ALLOWED}"]
    volumes: ["\${HOST_VERIFIER_LOGS_PATH}:\${ENV_VERIFIER_LOGS_PATH}"]
    depends_on: { db: { condition: service_healthy } }
  db:
    <<: *common
    command: serve --name "a b"
    hostname: store
    ports: ["15432:5432", "53/udp"]
    volumes: [./db.env:/etc/db.env:ro, data:/data]
  api:
    image: api
    depends_on: [db]
    healthcheck: { test: [CMD, probe, a b], interval: 1m, timeout: 500ms, retries: 2 }
  debug: { image: x, profiles: [debug], privileged: true }`
    const env = { MINE: 'm', NOT_ALLOWED: 'n', LAB_TASK_ENV: 'MINE' }
    const { environment } = await compose(yaml, env, { 'environment/db.env': 'USER=me' })
    expect(Object.keys(environment.services)).toEqual(['db', 'api'])
    expect(environment).toMatchObject({
      buildArgs: { A: '1' },
      workdir: '/srv',
      env: { PRICE: '$5', MINE: 'm', UNSET: '' },
      services: {
        db: {
          ...{
            image: 'db:7',
            command: ['serve', '--name', 'a b'],
            aliases: ['store'],
            ports: [5432],
            env: { USER: 'me' },
          },
          ...{ files: [{ target: '/etc/db.env' }], ready: { healthcheck: true } },
        },
        api: { after: ['db'], ready: { command: "probe 'a b'", timeoutSeconds: 121 } },
      },
    })
  })

  it.each([
    ['main: {privileged: true}', '"privileged" for its service main'],
    ['main: {cap_add: [CHOWN, NET_ADMIN]}', 'the capability NET_ADMIN'],
    ['main: {network_mode: host}', 'the network mode host'],
    ['main: {volumes: ["../../other:/other"]}', '../../other of this machine mounted'],
    ['main: {volumes: ["v:/a"]}, db: {image: x, volumes: ["v:/b"]}', 'the shared volume v'],
    ['db: {image: x, networks: [back]}', 'a network that main is not on'],
    ['db: {image: x, depends_on: [main]}', 'a way to connect to main'],
    ['db: {image: x, environment: ["K=${SOME_API_KEY}"]}', 'the variable SOME_API_KEY'],
  ])('skips the task for %s', async (services, reason) => {
    expect((await compose(`services: {${services}}`)).skip()).toContain(reason)
  })
})

describe('a set', () => {
  async function open(files, path = '', part = undefined) {
    const cwd = await tempTree(files)
    const location = { name: basename(path), path: join(cwd, path), isFolder: !path.includes('.'), part }
    return openSet(location, loadSettings({ cwd, env: {} }))
  }
  const ids = async (...args) => (await open(...args))?.tasks.map(({ id }) => id)
  const two = { ...harborTask('s/a'), ...harborTask('s/b') }

  it('is found from a task, its file, or a folder above', async () => {
    expect([await ids(two, 's/a'), await ids(two, 's/a/task.toml'), await ids(two)]).toEqual([['a'], ['a'], ['a', 'b']])
    expect(await ids({ ...two, ...harborTask('r/a'), 's/c/instruction.md': 'x', 's/docs/x': '' })).toEqual([
      'r-a',
      's-a',
      'b',
      'c',
    ])
    expect([await ids({ 'a/b': '' }), await ids({ 'a.json': '[{}]' }, 'a.json')]).toEqual([undefined, undefined])
  })

  it('is a dataset.toml with its tasks beside it', async () => {
    const dataset = { 's/dataset.toml': '[[tasks]]\nname = "org/b"\ndigest = "sha256:00"' }
    expect(await ids({ ...two, ...dataset }, 's/dataset.toml')).toEqual(['b'])
    await expect(open(dataset, 's')).rejects.toThrow('harbor download')
  })

  it('is one dataset of a registry.json', async () => {
    const tasks = [
      { name: 'first', path: 's/a' },
      { name: 'lost', path: 's/z' },
    ]
    const datasets = ['1', '2'].map((version) => ({ name: 'd', version, tasks, metrics: [{ type: 'max' }] }))
    const files = { ...two, 'registry.json': JSON.stringify(datasets) }
    const {
      revision,
      tasks: [first, lost],
    } = await open(files, 'registry.json', 'd@2')
    expect([revision, await first.load()]).toMatchObject([
      '2',
      { id: 'first', warnings: [expect.stringContaining('max')] },
    ])
    await expect(lost.load()).rejects.toThrow('task lost: field "path"')
    await expect(open(files, 'registry.json', 'd')).rejects.toThrow('d@1, d@2')
    await expect(open(files, 'registry.json', 'e@1')).rejects.toThrow('no dataset "e@1"')
  })
})
