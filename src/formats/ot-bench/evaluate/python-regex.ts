import { messageOf } from '../../../util/errors.ts'
import type { Pattern } from '../types.ts'
import { CHARACTER, characterSet, literal, shorthand } from './python-escapes.ts'

/** Python's flags in force in each group that is open, the innermost last. */
interface State {
  flags: string[]
  has(flag: string): boolean
  ignoreCase: boolean
}

type Rule = [token: RegExp, translate: (match: RegExpExecArray, state: State) => string, flag?: string]

const refuse = (what: string) => (): never => {
  throw new Error(`${what} has no JavaScript form`)
}

function open(state: State, text: string, on = '', off = ''): string {
  state.flags.push([...(state.flags.at(-1) ?? ''), ...on].filter((flag) => !off.includes(flag)).join(''))
  return text
}

function boundary(letter: string | undefined, state: State): string {
  const word = `[${shorthand('w', state.has('a'))}]`
  const [after, before] = letter === 'b' ? ['!', '='] : ['=', '!']
  return `(?:(?<=${word})(?${after}${word})|(?<!${word})(?${before}${word}))`
}

const RULES: Rule[] = [
  [/[ \t-\r]+|#[^\n]*/y, () => '', 'x'],
  [/\(\?#[^)]*\)/y, () => ''],
  [
    // Before 3.11, Python took these anywhere.
    /\(\?([aimsux]+)\)/y,
    ([, on = ''], state) => {
      state.flags = state.flags.map((flags) => flags + on)
      state.ignoreCase ||= on.includes('i')
      return ''
    },
  ],
  [
    /\(\?([aimsux]*)(?:-([imsx]+))?:/y,
    ([, on = '', off = ''], state) => {
      if ((state.ignoreCase ? off : on).includes('i')) refuse('ignoring case in only a part of the pattern')()
      return open(state, '(?:', on, on.includes('u') ? `a${off}` : off)
    },
  ],
  [/\(\?P?<([\p{L}_][\p{L}\p{N}_]*)>/uy, ([, name], state) => open(state, `(?<${name}>`)],
  [/\(\?P=([\p{L}\p{N}_]+)\)/uy, ([, name]) => `\\k<${name}>`],
  [/\(\?>/y, refuse('an atomic group, (?>...),')],
  [/\(\?\(/y, refuse('a conditional group, (?(...)...),')],
  [/\((\?<?[=!]|\?)?/y, ([text], state) => open(state, text)],
  [
    /\)/y,
    (_, state) => {
      if (state.flags.length > 1) state.flags.pop()
      return ')'
    },
  ],
  [/([*+?]|\{(\d+|\d*,\d*)\})\+/y, refuse('a possessive repeat, such as *+,')],
  [/\{(\d+|\d*,\d*)\}/y, ([text]) => text.replace('{,', '{0,')],
  [/[*+?|]/y, ([text]) => text],
  [
    /\[\^?\]?(?:\\.|[^\\\]])*(\]|\\?$)/suy,
    ([text, end], state) => {
      if (end !== ']' || /^\[\^?\]$/.test(text)) throw new Error('a "[" is never closed')
      return characterSet(text, state.has('a'))
    },
  ],
  [/\./y, (_, state) => (state.has('s') ? '[^]' : '[^\\n]')],
  [/\^/y, (_, state) => (state.has('m') ? '(?<=^|\\n)' : '^')],
  [/\$/y, (_, state) => (state.has('m') ? '(?=\\n|$)' : '(?=\\n?$)')],
  [/\\A/y, () => '^'],
  [/\\[Zz]/y, () => '$'],
  [/\\([bB])/y, ([, letter], state) => boundary(letter, state)],
  [
    /\\([dws])/iy,
    ([, letter = ''], state) => `[${/[DWS]/.test(letter) ? '^' : ''}${shorthand(letter, state.has('a'))}]`,
  ],
  [/\\(?![0-7]{3})[1-9]\d?/y, ([text]) => text],
  [CHARACTER, ([text]) => literal(text)],
]

/** Throws when the pattern is not valid, or uses something that JavaScript lacks. */
export function translatePattern(written: string): Pattern {
  const state: State = { flags: [''], has: (flag) => state.flags.at(-1)?.includes(flag) ?? false, ignoreCase: false }
  let source = ''
  for (let at = 0; at < written.length; ) {
    for (const [token, translate, flag] of RULES) {
      token.lastIndex = at
      const match = flag && !state.has(flag) ? null : token.exec(written)
      if (!match) continue
      source += translate(match, state)
      at += match[0].length
      break
    }
  }
  const flags = state.ignoreCase ? 'iu' : 'u'
  try {
    new RegExp(source, flags)
  } catch (error) {
    throw new Error(messageOf(error).split(': ').at(-1)?.toLowerCase())
  }
  return { written, source, flags }
}
