export type { LabOptions } from './settings/options.ts'
export { labProject } from './vitest/project.ts'
