import { execSync } from 'node:child_process'
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs'
import { posix, relative, resolve } from 'node:path'
import { globSync } from 'tinyglobby'
import { BUILT_SCRIPT, supervisorScript } from '../src/sandbox/supervisor-source.ts'
import { bundledName, bundleHarness, ENTRIES } from '../src/vitest/bundle.ts'

const built = (source: string): string => resolve('dist', relative('.', source)).replace(/\.ts$/, '.js')

rmSync('dist', { recursive: true, force: true })
execSync('tsc -p tsconfig.build.json', { stdio: 'inherit' })
const ignore = ['**/*.{ts,tsx,snap}', '**/{testing,fixtures}/**']
for (const asset of globSync(['src/**', 'reporters/**'], { ignore })) cpSync(asset, `dist/${asset}`)

await bundleHarness(resolve('dist/bundle'), built)
for (const entry of ENTRIES) {
  const bundled = posix.relative(posix.dirname(entry), `bundle/${bundledName(entry)}`)
  writeFileSync(built(entry), `export * from '${bundled}'\n`)
}
writeFileSync(`dist/src/sandbox/supervisor/${BUILT_SCRIPT}`, await supervisorScript())
chmodSync('dist/src/cli/main.js', 0o755)
