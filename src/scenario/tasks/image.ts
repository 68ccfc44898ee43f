import type { Settings } from '../../settings/settings.ts'
import { LabError } from '../../util/errors.ts'

/** `LAB_TASK_IMAGE`, with each `{name}` replaced by that value in lower case. Undefined when it is not set. */
export function taskImage({ taskImage }: Settings, values: Readonly<Record<string, string>>): string | undefined {
  return taskImage?.replace(/\{([^{}]*)\}/g, (whole, name: string) => {
    // A tag, which a whole image's name may have, can hold capitals.
    if (Object.hasOwn(values, name)) return name === 'image' ? `${values[name]}` : `${values[name]}`.toLowerCase()
    const known = Object.keys(values).map((key) => `{${key}}`)
    throw new LabError('BAD_SETTING', `LAB_TASK_IMAGE has ${whole}, but these tasks have only ${known.join(', ')}.`)
  })
}
