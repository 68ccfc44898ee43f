import * as z from 'zod'
import { LabError } from '../../util/errors.ts'
import { validate } from '../../util/validate.ts'

const TESTS = 'expected a list of test names, or its JSON'
const text = z.string().refine((value) => value.trim() !== '', 'expected some text')
/** A table has null where a row has no value, and a spreadsheet makes a number of a version. */
const optional = z.union([z.string(), z.number().transform(String)]).nullish()

const tests = z.preprocess(
  (value) => {
    try {
      return typeof value === 'string' ? JSON.parse(value) : value
    } catch {
      return value
    }
  },
  z.array(z.string(TESTS), TESTS),
)

const rowSchema = z
  .object({
    instance_id: text,
    repo: text,
    base_commit: z.string().regex(/^[0-9a-f]{7,64}$/i, 'expected a commit id'),
    problem_statement: text,
    version: optional,
    difficulty: optional,
    patch: optional,
    test_patch: optional,
    FAIL_TO_PASS: tests,
    PASS_TO_PASS: tests,
    image: optional,
    eval_script: text,
    log_parser: text,
    eval_type: z
      .enum(['pass_and_fail', 'fail_only'])
      .nullish()
      .transform((type) => type ?? 'pass_and_fail'),
  })
  .refine((row) => row.FAIL_TO_PASS.length + row.PASS_TO_PASS.length > 0, {
    path: ['FAIL_TO_PASS'],
    message: 'expected at least one test, or any patch would resolve it',
  })

export type Row = z.output<typeof rowSchema>
export type Fields = Record<string, unknown>

export function noScript(where: string): LabError {
  return new LabError(
    'NO_EVAL_SCRIPT',
    `${where} has no "eval_script", which grades a patch. The rows of SWE-bench 5 have one, with "log_parser" and "image": take them from the SWE-bench organisation's data sets on Hugging Face, or from data/ in the repository SWE-bench/SWE-bench. Older copies, such as princeton-nlp's, do not.`,
  )
}

/** `where` names the file and the line or row. */
export function readRow(fields: Fields, where: string): Row {
  if (!fields.eval_script) throw noScript(where)
  return validate(rowSchema, fields, where, 'BAD_TASK')
}
