import { expect, it } from 'vitest'
import { loadSettings } from './settings.ts'

const HERE = 'http://127.0.0.1:1/v1'
const THERE = 'http://127.0.0.1:2/v1'
const models = [{ name: 'big', model: 'm', reasoning: 'high' }, 'small']
const load = (env, options = {}, flags = {}) =>
  loadSettings({ cwd: '/project', env: { LAB_UPSTREAM: HERE, ...env }, options, flags })
const namesOf = ({ models: all, modelName }) => (all.length > 0 ? all.map((each) => each.modelName) : modelName)

it.each([
  [{ LAB_MODELS: ' a, b ,' }, {}, {}, ['a', 'b']],
  [{ LAB_MODELS: 'a' }, {}, {}, 'a'],
  [{ LAB_MODELS: JSON.stringify(models) }, {}, {}, ['big', 'small']],
  [{}, { models, model: 'x' }, {}, ['big', 'small']],
  [{ LAB_MODEL: 'x', LAB_MODELS: 'a,b' }, {}, {}, ['a', 'b']],
  [{ LAB_MODEL: 'small' }, { models }, {}, 'small'],
  [{ LAB_MODELS: 'a,b' }, {}, { model: 'x' }, 'x'],
])('takes %j, the options %j and the flags %j for %j', (env, options, flags, names) => {
  expect(namesOf(load(env, options, flags))).toEqual(names)
})

it("gives a name the settings of the option's entry", () => {
  expect(load({ LAB_MODELS: 'x,big' }, { models }).models[1]).toMatchObject({ model: 'm', reasoning: 'high' })
})

it('sends nothing that was set for one endpoint to another', () => {
  const env = {
    LAB_API_KEY: 'own-key',
    OPENCODE_API_KEY: 'zen-key',
    GROQ_API_KEY: 'groq-key',
    LAB_PROTOCOL: 'messages',
  }
  const extras = { extraHeaders: { 'x-a': 'b' }, extraBody: { a: 1 } }
  const settings = load(env, {
    ...extras,
    models: ['a', { model: 'b', upstream: THERE }, { model: 'c', provider: 'groq' }],
  })
  expect(settings.models).toMatchObject([
    { extraBody: { a: 1 }, source: { url: HERE, apiKey: 'own-key', protocol: 'messages', headers: { 'x-a': 'b' } } },
    { extraBody: undefined, source: { url: THERE, apiKey: undefined, protocol: 'chat', headers: undefined } },
    { extraBody: undefined, source: { apiKey: 'groq-key', protocol: 'chat', headers: undefined } },
  ])
  expect(settings.secrets.sort()).toEqual(['groq-key', 'own-key', 'zen-key'])
})

it.each([
  [['a', 'a'], 'Two models are called "a"'],
  [[{ model: 'a', provider: 'openai' }], /For the model "a".*Set OPENAI_API_KEY, or name another variable/],
  [[{ model: 'a', keyVariable: 'MY_KEY' }], 'MY_KEY holds no key'],
  [[{ model: 'a', keyVariable: 'sk-by-mistake' }], 'The variable that "keyVariable" names holds no key'],
  [['a', { model: 'b', reasoning: 'lots' }], '"reasoning" of entry 2 must be one of'],
  [[{ model: 'a', apiKey: 'sk-by-mistake' }], /must be a list in which.*keyVariable.*priceAs\.$/],
  [[], 'must be a comma-separated list of models'],
])('refuses the models %j', (given, message) => {
  expect(() => load({}, { models: given })).toThrow(message)
})

it.each([
  [{ LAB_MODEL: 'a,b' }, /set LAB_MODELS/],
  [{ LAB_MODELS: 'a,b', LAB_PRICE: 'input=1,output=1' }, /One price is set for all of a, b/],
])('warns of %j', (env, warning) => {
  expect(load(env).warnings).toEqual([expect.stringMatching(warning)])
})

it.each([
  { extraHeaders: { Authorization: 'Api-Key the-key' } },
  { extraBody: { extra_headers: { Authorization: 'Bearer the-key' } } },
  { extraBody: { token: 'the-key' } },
  { extraBody: { key: 'the-key' } },
  { extraBody: { api_keys: ['the-key'] } },
])('finds the key in %j', (options) => {
  expect(load({ LAB_UPSTREAM: HERE }, options).secrets).toEqual(['the-key'])
})

it('finds keys in the URL, the headers and the body, and takes nothing else for one', () => {
  const extraHeaders = { 'x-portkey-provider': 'anthropic', 'x-author': 'somebody', 'x-portkey-api-key': 'in-header' }
  const extraBody = {
    prompt_cache_key: 'benchmark',
    tags: [{ key: 'environment' }],
    byok: { openai: [{ apiKey: 'in-body' }] },
  }
  const { secrets } = load({ LAB_UPSTREAM: `${HERE}?accessToken=in-url` }, { extraHeaders, extraBody })
  expect(secrets.sort()).toEqual(['in-body', 'in-header', 'in-url'])
  expect(() => load({ LAB_EXTRA_BODY: '{api_key:"in-body"}' })).toThrow(/^LAB_EXTRA_BODY must be (?!.*in-body)/)
})
