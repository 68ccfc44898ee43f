import { h, render } from 'preact'
import type { Report } from '../model.ts'
import { App } from './app.tsx'
import { unpack } from './unpack.ts'

const root = document.getElementById('report') as HTMLElement

unpack<Report>(root.dataset.pack ?? '').then(
  (report) => render(h(App, { report }), root),
  (error: unknown) =>
    root.append(`This report could not be opened (${error}). Write it again, or use a newer browser.`),
)
