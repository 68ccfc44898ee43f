import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

const CULPRIT = '29653f91cd8390d25ef40e9c76110485b3a51349'

export default defineScenario({
  description: "Find a mistake in a repository's history",
  tags: ['repository'],
  needs: ['git'],
  // "git clone postage.bundle" shows it.
  repo: { url: 'postage.bundle', commit: 'ed81904898fc24fbe90696fbcc336ed4a89bba06' },
  async check(attempt) {
    const named = (await attempt.work.text('culprit.txt')).trim()
    expect(named, 'the id in culprit.txt').toBe(CULPRIT.slice(0, Math.max(7, named.length)))
    expect(await attempt.work.json('rates.json')).toEqual({ east: 515, north: 440, south: 465, west: 395 })
  },
})
