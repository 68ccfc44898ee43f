import * as z from 'zod'
import { isFields } from '../json.ts'

export function camelKeys(value: unknown): unknown {
  if (!isFields(value)) return value
  const camel = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [camel(key), field]))
}

/** The API takes each of its own field names in snake case as well. */
export function camelObject<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$loose>>> {
  return z.preprocess(camelKeys, z.looseObject(shape))
}
