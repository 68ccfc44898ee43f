import { Copy, DockerfileParser, type Instruction, JSONInstruction } from 'dockerfile-ast'
import { CA_DIR, CA_VARIABLES } from './certificates.ts'

const ANY = /^/
const BASE_NAME = /(?<=^|[\s="'])(?:localhost\/)?(?:agent-lab|tomolab)-base(?::latest)?(?=[\s"']|$)/

/** Whether a line of a build's log or an image's history is one of the steps that `rewrite` adds. */
export function isCaStep(step: string): boolean {
  return /\b(COPY (\S+ ){1,2}|ARG NODE_EXTRA_CA_CERTS=)\/etc\/agent-lab-ca\//.test(step)
}

export function isBaseName(image: string): boolean {
  return BASE_NAME.test(image)
}

/** Points the base's names at the base that was built, and gives every stage the host's certificates. */
export function rewrite(text: string, { baseTag, caImage }: { baseTag?: string; caImage?: string }): string {
  // ARG and not ENV: a build step sees them, and the image does not keep them.
  const variables = Object.entries(CA_VARIABLES).map((pair) => pair.join('='))
  const caSteps = `\nCOPY --from=${caImage} / ${CA_DIR}\nARG ${variables.join(' ')}`
  const lines = text.split(/\r\n|\r|\n/)
  for (const instruction of DockerfileParser.parse(text).getInstructions().reverse()) {
    const keyword = instruction.getKeyword()
    if (keyword !== 'FROM' && keyword !== 'ARG' && !sourceImage(instruction)) continue
    const { start, end } = instruction.getRange()
    const own = lines.slice(start.line, end.line + 1).join('\n')
    const pointed = baseTag ? own.replace(BASE_NAME, baseTag) : own
    lines.splice(start.line, end.line + 1 - start.line, caImage && keyword === 'FROM' ? pointed + caSteps : pointed)
  }
  return lines.join('\n')
}

/** The images that a build starts from or copies from, as far as they can be told beforehand. */
export function parentImages(text: string, args: Readonly<Record<string, string>> = {}): string[] {
  const dockerfile = DockerfileParser.parse(text)
  const values = new Map<string | undefined, string | null | undefined>()
  const expand = (word: string): string =>
    word.replace(/\$(?:\{(\w+)\}|(\w+))/g, (whole, braced, bare) => values.get(braced ?? bare) ?? whole)
  for (const property of dockerfile.getInitialARGs().flatMap((arg) => arg.getProperties())) {
    const given = args[property.getName()] ?? property.getValue()
    values.set(property.getName(), given && expand(given))
  }
  const froms = dockerfile.getFROMs()
  const stages = ['scratch', ...froms.flatMap((from, index) => [`${index}`, from.getBuildStage()?.toLowerCase()])]
  const named = [
    ...froms.map((from) => (from.getPlatformFlag() ? undefined : from.getImage())),
    ...dockerfile.getCOPYs().map(sourceImage),
  ]
  const images = named.flatMap((image) => (image ? expand(image) : []))
  return [...new Set(images)].filter((image) => !image.includes('$') && !stages.includes(image.toLowerCase()))
}

/** Tells whether COPY or ADD may read an entry at the top of the context. In doubt it says yes. */
export function copiedBy(text: string): (name: string) => boolean {
  const patterns = DockerfileParser.parse(text)
    .getInstructions()
    .flatMap((instruction) => {
      const copies = instruction instanceof JSONInstruction && ['COPY', 'ADD'].includes(instruction.getKeyword())
      if (!copies || sourceImage(instruction)) return []
      // The parser's own strings of a list have lost their spaces.
      const quoted = instruction.getClosingBracket() && instruction.getArgumentsContent()?.match(/"(\\.|[^"\\])*"/g)
      const words = quoted
        ? quoted.map((word) => word.slice(1, -1))
        : instruction.getArguments().map((word) => word.getValue())
      return words.slice(0, -1).map(topPattern)
    })
  return (name) => patterns.some((pattern) => pattern.test(name))
}

function sourceImage(instruction: Instruction): string | null | undefined {
  if (!(instruction instanceof Copy)) return undefined
  return instruction
    .getFlags()
    .find((flag) => flag.getName() === 'from')
    ?.getValue()
}

function topPattern(source: string): RegExp {
  const parts = source.split('/')
  const top = parts.find((part) => part !== '' && part !== '.')
  if (top === undefined || parts.includes('..') || /[$['"\\]/.test(top)) return ANY
  const escaped = top.replace(/[.+^{}()|\]]/g, '\\$&')
  return new RegExp(`^${escaped.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'su')
}
