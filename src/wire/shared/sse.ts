export const EVENT_STREAM = 'text/event-stream; charset=utf-8'

export function dataEvent(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`
}

export function namedEvent<Event extends { type: string }>(event: Event): string {
  return `event: ${event.type}\n${dataEvent(event)}`
}
