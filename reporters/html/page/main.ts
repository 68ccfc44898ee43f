import { h, render } from 'preact'
import type { Report } from '../model.ts'
import { App } from './app.tsx'
import { follow } from './state/follow.ts'
import { INDEX, root } from './state/load.ts'
import { unpack } from './state/unpack.ts'

if (INDEX) {
  unpack<Report>(INDEX).then(
    (report) => render(h(App, { report }), root),
    (error: unknown) =>
      root.append(`This report could not be opened (${error}). Write it again, or use a newer browser.`),
  )
} else {
  void follow((report, connected) => render(h(App, { report, connected }), root))
}
