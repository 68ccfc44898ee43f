import { loopAgent, SOLVE, scenario } from './stand-ins.ts'

const variant = (name, env) => ({ [`tools/${name}/tool.json`]: JSON.stringify({ extends: 'flat', env }) })

/** Markup, terminal escapes, a table's pipes and a formula, as an agent might write them. */
export const HOSTILE = '=SUM(A1) | <img src=x onerror=alert(1)> \x1b[31mred\x1b]0;title\x07 [a](b) `c`'

/** Three agents on two scenarios: `flat` and `planner` pass both, and `careless` gets `02-second` wrong. */
export const mixedSweep = () => ({
  ...scenario('01-first', { options: `tags: ['easy'],` }),
  ...scenario('02-second'),
  'scenarios/02-second/prompt.txt': 'Write done to out.txt, and take care.',
  ...loopAgent('flat'),
  ...variant('planner', { SYSTEM_PROMPT: 'Make a plan before you act.' }),
  ...variant('careless', { SYSTEM_PROMPT: 'Hurry.' }),
})

/** A variant of `flat` whose change never reaches the model. */
export const idleVariant = () => variant('idle', { UNUSED: '1' })

/** The model of `mixedSweep`, for `startFakeUpstream`. The same request always gets the same reply and usage. */
export function mixedModel({ body: { messages } }) {
  const said = messages.map(({ content }) => content).join('\n')
  const turn = messages.filter(({ role }) => role === 'assistant').length
  const command = said.includes('Hurry') && said.includes('take care') ? `echo '${HOSTILE}' | tee out.txt` : SOLVE
  const replies = [
    ...(said.includes('Make a plan') ? [{ calls: [{ name: 'update_plan', args: { plan: ['write it'] } }] }] : []),
    { reasoning: 'One command will do.', calls: [{ name: 'bash', args: { command } }] },
    { text: 'Done.' },
  ]
  const prompt_tokens = 1000 * messages.length
  const usage = { prompt_tokens, completion_tokens: 50, prompt_tokens_details: { cached_tokens: turn * 500 } }
  return { ...replies[turn], usage: { ...usage, total_tokens: prompt_tokens + 50 } }
}

export const modelEnv = (upstream) => ({
  LAB_UPSTREAM: upstream.url,
  LAB_MODEL: 'stand-in',
  LAB_PRICE: 'input=1,output=10,cache_read=0.1',
})
