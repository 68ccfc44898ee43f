import { execSync } from 'node:child_process'
import { chmodSync, cpSync, rmSync } from 'node:fs'
import { globSync } from 'tinyglobby'

rmSync('dist', { recursive: true, force: true })
execSync('tsc -p tsconfig.build.json', { stdio: 'inherit' })
const ignore = ['**/*.{ts,tsx,snap}', '**/{testing,fixtures}/**']
for (const asset of globSync(['src/**', 'reporters/**'], { ignore })) cpSync(asset, `dist/${asset}`)
chmodSync('dist/src/cli/main.js', 0o755)
