import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

const UNSEEN = ['10.0.0', '1.9.0-beta', '3.1.0-rc.10', '1.11.2', '3.1.0-rc.2', '0.99.0']

export default defineScenario({
  description: 'Fix a program with a package that setup installed',
  tags: ['environment'],
  environment: {
    image: 'node:24-bookworm-slim',
    setup: `
      set -e
      apt-get update -qq
      apt-get download node-semver node-lru-cache node-yallist
      for package in *.deb; do dpkg-deb -x "$package" /tmp/packages && rm "$package"; done
      cp -R /tmp/packages/usr/share/nodejs node_modules`,
  },
  async check(attempt) {
    await expect(attempt).toLeaveUnchanged('releases.json')
    await expect(attempt).toPassCommand('node report.cjs', {
      files: { 'releases.json': JSON.stringify(UNSEEN) },
      stdout: ['1.11.2', '3.1.0-rc.2', '3.1.0-rc.10', '10.0.0'],
    })
  },
})
