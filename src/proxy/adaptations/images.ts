import { type Fields, fieldsOf, isFields, stringOf } from '../../wire/json.ts'
import { contentOf, isImage, textPart } from '../../wire/shared/content.ts'
import type { KnownAdaptation } from './adaptation.ts'
import { mapMessages } from './history.ts'

const text = '[image omitted: text-only model]'
/** The lists in which Messages, Responses and Gemini keep a conversation and its parts. A call's arguments are in none. */
const LISTS = ['messages', 'input', 'contents', 'content', 'output', 'parts']

const TEXT_ONLY =
  /(image|vision|multi-?modal).*(not support|unsupported|only supported)|(not support|unknown variant|not a|support).{0,20}(image|vision|multi-?modal)|content.{0,20}must be a string/
/** A model that refuses one bad image can see, and must not be blinded for the rest of the attempt. */
const OF_ONE_IMAGE = /valid image|unsupported image|image formats?|image_generation/

export const WITHOUT_IMAGES: KnownAdaptation = {
  change: 'images: replaced by a placeholder',
  complaint: new RegExp(`^(?!.*(${OF_ONE_IMAGE.source})).*?(${TEXT_ONLY.source})`, 'is'),
  chat: (request) =>
    mapMessages(request, (message) => {
      if (!Array.isArray(message.content) || !message.content.some(isImage)) return message
      return { ...message, content: contentOf(message.content.map((part) => (isImage(part) ? textPart(text) : part))) }
    }),
  wire(body) {
    const changed = withPlaceholders(body)
    return changed === body ? undefined : changed
  },
}

/** The same object when it holds no image. */
function withPlaceholders(part: Fields): Fields {
  if (part.type === 'image') return { type: 'text', text, cache_control: part.cache_control }
  if (part.type === 'input_image') return { type: 'input_text', text }
  if (stringOf(fieldsOf(part.inlineData).mimeType).startsWith('image/')) return { text }
  const changed = LISTS.flatMap((name) => {
    const given = part[name]
    if (!Array.isArray(given)) return []
    const items = given.map((item) => (isFields(item) ? withPlaceholders(item) : item))
    return items.some((item, at) => item !== given[at]) ? [[name, items]] : []
  })
  return changed.length > 0 ? { ...part, ...Object.fromEntries(changed) } : part
}
