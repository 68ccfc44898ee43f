import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: { include: ['test/package/*.check.ts'], reporters: ['verbose'], testTimeout: 900_000, hookTimeout: 1_800_000 },
})
