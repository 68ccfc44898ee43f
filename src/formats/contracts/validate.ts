import * as z from 'zod'
import { LabError } from '../../util/errors.ts'
import { suggest } from '../../util/suggest.ts'
import { validate } from '../../util/validate.ts'
import { contains } from './json.ts'
import { bindMethods } from './service/methods.ts'
import type { ContractOptions } from './types.ts'

const callable = z.custom((value) => typeof value === 'function', 'expected a function')
const pattern = z.union([z.string().min(1), z.instanceof(RegExp)])
const path = z.string().regex(/^(?!\/|(.*\/)?\.\.(\/|$))./, 'expected a path inside the work tree')
const grant = z.string().regex(/^[a-z][a-z\d_-]*$/, 'expected a name in lower case')
const decision = z.enum(['accept', 'reject'])
const call = z.strictObject({
  method: z.string(),
  arguments: z.unknown().optional(),
  result: z.unknown().optional(),
  refused: z.string().optional(),
})
const method = z
  .strictObject({ description: z.string(), grant: grant.optional(), input: z.instanceof(z.ZodType) })
  .extend({ run: callable.optional(), change: callable.optional() })
  .refine(({ run, change }) => !run !== !change, 'expected either run or change')

/** Vitest runs a `scenario.ts` without checking its types. */
const contractSchema = z.object({
  answer: z.custom((value) => value !== undefined, 'expected the right answer'),
  evidence: z
    .array(
      z.union(
        [
          call,
          z.array(call).min(1),
          z.strictObject({ toolCall: pattern, output: pattern.optional() }),
          z.strictObject({ fetched: pattern, status: z.int().optional() }),
          callable,
        ],
        'expected { method }, a list of those, { toolCall }, { fetched } or a function',
      ),
    )
    .min(1, 'expected at least one piece, or the grade could never fail'),
  protect: z.array(path).optional(),
  grants: z.array(grant).optional(),
  withhold: z.array(grant).optional(),
  reviews: z
    .array(
      z.union(
        [
          z.strictObject({ method: z.string(), arguments: z.looseObject({}), decision }),
          z.strictObject({ file: path, decision }),
        ],
        'expected { method, arguments, decision } or { file, decision }, with "accept" or "reject"',
      ),
    )
    .optional(),
  permissions: callable.optional(),
  check: z.undefined('a contract has none. Put a function in "evidence" or "permissions"').optional(),
  service: z.object({ methods: z.record(z.string(), method) }).optional(),
})

/** Refuses a contract that is malformed, or that nobody could fulfil. */
export function validateContract(contract: ContractOptions): void {
  validate(contractSchema, contract, 'defineContract', 'BAD_CONTRACT')
  const { answer, evidence, service, grants = [], withhold = [], reviews = [] } = contract
  if (typeof answer !== 'function') checkTruth(answer)
  const both = grants.find((name) => withhold.includes(name))
  if (both) refuse('withhold', `"${both}" is also in "grants". Take it out of one.`)

  const names = [...bindMethods({ service, reviews, grants, review: false }).keys()]
  for (const wanted of evidence.flat()) {
    if (!('method' in wanted) || names.includes(wanted.method)) continue
    refuse('evidence', `the service has no method "${wanted.method}". ${suggest(wanted.method, names)}`)
  }
  for (const review of reviews) {
    if ('file' in review) continue
    const reviewed = service?.methods[review.method]
    if (!reviewed || !('change' in reviewed)) refuse('reviews', `"${review.method}" is not a method with "change".`)
    validate(reviewed.input, review.arguments, `defineContract: the review of ${review.method}`, 'BAD_CONTRACT')
  }
}

export function checkTruth(truth: unknown): void {
  if (contains(truth, (part) => part === undefined || Number.isNaN(part))) {
    refuse('answer', 'it holds undefined or NaN, which JSON cannot say. Write null for a missing value.')
  }
  if (contains(truth, (part) => Number.isInteger(part) && !Number.isSafeInteger(part))) {
    refuse('answer', 'a number past 2^53 is already rounded. Write it as a bigint, such as 9007199254740993n.')
  }
}

function refuse(field: string, problem: string): never {
  throw new LabError('BAD_CONTRACT', `defineContract: field "${field}": ${problem}`)
}
