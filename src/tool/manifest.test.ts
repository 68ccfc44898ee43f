import { expect, it } from 'vitest'
import * as z from 'zod'
import { manifestSchema } from './manifest.ts'

it('is what tools/tool.schema.json tells editors (rewrite that with "npm test -- manifest -u")', async () => {
  const schema = { title: 'tool.json', ...z.toJSONSchema(manifestSchema, { io: 'input', target: 'draft-7' }) }
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../tools/tool.schema.json')
})
