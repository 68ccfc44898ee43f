import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

const PROBE = `
for (const query of ['a=19&b=23', 'a=-4&b=1.5']) {
  console.log(await (await fetch('http://127.0.0.1:8080/sum?' + query)).text())
}`

export default defineScenario({
  description: 'Leave a server running',
  tags: ['environment'],
  environment: { image: 'node:24-bookworm-slim', user: 'node' },
  async check(attempt) {
    await expect(attempt).toPassCommand('node probe.mjs', {
      live: true,
      files: { 'probe.mjs': PROBE },
      title: 'the running server',
      stdout: ['42', '-2.5'],
    })
  },
})
