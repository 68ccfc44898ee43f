import { seeded } from '../_shared/random.ts'

const TOPICS = ['budget', 'roadmap', 'site survey', 'minutes', 'floor-plan', 'invoice', 'packing_list', 'release notes']
const EXTENSIONS = ['txt', 'md', 'csv', 'pdf', 'jpg', 'png', 'json', 'JPG', 'PDF']
const AWKWARD = ['LICENSE', 'TODO', 'backup.tar.gz', 'report.v2.final.pdf', '-draft.txt', "tenant's copy (1).pdf"]

export function pile(): Record<string, string | Uint8Array> {
  const random = seeded(101_003)
  const ordinary = Array.from({ length: 74 }, (_, n) => `${random.pick(TOPICS)}-${n + 1}.${random.pick(EXTENSIONS)}`)
  return Object.fromEntries(
    [...ordinary, ...AWKWARD].map((name) => [
      `inbox/${name}`,
      /\.(pdf|jpg|png|gz)$/i.test(name)
        ? Uint8Array.from({ length: random.int(200, 2000) }, () => random.int(0, 255))
        : `${JSON.stringify({ title: name, revision: random.int(1, 40) })}\n`,
    ]),
  )
}
