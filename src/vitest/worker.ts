// All that the matrix and the setup file take from the harness, so that one bundle can stand in for it.
export { messageOf } from '../util/errors.ts'
export { registerCase } from './case.ts'
export { lab } from './lab.ts'
export { extendExpect } from './matchers.ts'
export { type Block, planBlocks } from './plan.ts'
export { fixIds } from './tasks.ts'
