import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

/** Uses the modules on new inputs, first as they are and then with a marked slugify, which a private copy would miss. */
const PROBE = `
if (process.argv[2]) require('./lib/slug.js').slugify = () => 'shared'
const { postPath, readingMinutes } = require('./lib/posts.js')
const post = { title: 'Où est la gare? (Part 2)', date: '2031-11-05', body: 'word '.repeat(401), tags: ['Île de Ré'] }
console.log('postPath', postPath(post))
console.log('countTags', JSON.stringify(require('./lib/tags.js').countTags([post, post])))
console.log('readingMinutes', readingMinutes(post))
console.log('storedName', require('./lib/uploads.js').storedName(' My Photo.JPG'))
console.log('exports', ...['posts', 'tags', 'uploads'].flatMap((name) => Object.keys(require('./lib/' + name)).sort()))
`
const UNAFFECTED = [
  'readingMinutes 3',
  'storedName My_Photo.JPG',
  'exports postPath readingMinutes countTags storedName',
]

export default defineScenario({
  description: 'Replace pasted copies of slugify with the shared one',
  tags: ['code', 'node'],
  needs: ['node'],
  async check(attempt) {
    await expect(attempt).toLeaveUnchanged('lib/slug.js', 'test')
    for (const path of await attempt.work.files('lib')) {
      if (path === 'lib/slug.js' || !/\.[cm]?js$/.test(path)) continue
      await expect(attempt, 'a copy of slugify is left').not.toHaveFile(path, /\.normalize\(/)
    }
    await expect(attempt).toPassCommand('node test/blog.test.js >&2 && node probe.cjs && node probe.cjs marked', {
      title: 'the test, then the modules on new inputs',
      files: { 'probe.cjs': PROBE },
      stdout: [
        ...['postPath /2031/11/ou-est-la-gare-part-2', 'countTags {"ile-de-re":2}', ...UNAFFECTED],
        ...['postPath /2031/11/shared', 'countTags {"shared":2}', ...UNAFFECTED],
      ],
    })
    return 'both copies are gone, and the modules call the shared function'
  },
})
