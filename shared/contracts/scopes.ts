// No library tells whether two globs can match one path. Matching is done here too, so that the two cannot disagree.

/** `**` is `ANY_DEPTH`. Every other part of a path is a name, in which `*` and `?` may be wild. */
type Part = { text: string; isWild: boolean } | typeof ANY_DEPTH
const ANY_DEPTH = null

const MAX_ALTERNATIVES = 64
const BRACES = /\{([^{}]*,[^{}]*)\}/

/** `a{b,c}` gives `ab` and `ac`. It stops once there are too many. */
function expand(scope: string): string[] {
  const done: string[] = []
  for (const todo = [scope]; todo.length > 0 && done.length <= MAX_ALTERNATIVES; ) {
    const text = todo.pop() ?? ''
    const found = BRACES.exec(text)
    if (found) todo.push(...(found[1] ?? '').split(',').map((choice) => text.replace(BRACES, () => choice)))
    else done.push(text)
  }
  return done
}

const namesOf = (text: string): string[] => text.split(/[\\/]/).filter((name) => name !== '' && name !== '.')

export function findScopeProblem(scope: string): string | undefined {
  const all = expand(scope)
  if (all.length > MAX_ALTERNATIVES) return `must have at most ${MAX_ALTERNATIVES} alternatives in braces`
  if (scope.startsWith('!')) return 'cannot leave paths out with "!"; list those that may change'
  return all.some((text) => namesOf(text).includes('..')) ? 'must not contain ".."' : undefined
}

interface Pattern {
  parts: Part[]
  /** Set when it has nothing wild, and so is a file, or a folder with all that is in it. */
  path: string | undefined
}

function compile(text: string): Pattern {
  const names = namesOf(text)
  let isFolder = /[\\/]$/.test(text)
  for (; names.at(-1) === '**'; names.pop()) isFolder = true
  const parts = names.map(
    (name): Part => (name === '**' ? ANY_DEPTH : { text: name, isWild: /[*?]/.test(name) }),
  )
  const isPlain = parts.every((part) => part && !part.isWild)
  return {
    parts: isPlain || isFolder ? [...parts, ANY_DEPTH] : parts,
    path: isPlain ? names.join('/') : undefined,
  }
}

/**
 * Whether two sequences can be lined up, where a star of `a` stands for any run of `b`. With `isMutual`, a star of `b`
 * does the same. The time is bounded by the product of their lengths, whatever a harness has put in them.
 */
function align<T>(
  a: ArrayLike<T>,
  b: ArrayLike<T>,
  star: T,
  isMutual: boolean,
  agree: (x: NonNullable<T>, y: NonNullable<T>) => boolean,
): boolean {
  let above: boolean[] = []
  for (let i = 0; i <= a.length; i++) {
    const row: boolean[] = []
    const isStar = (x: number, y: number) => a[x] === star || (isMutual && b[y] === star)
    for (let j = 0; j <= b.length; j++) {
      const [x, y] = [a[i - 1], b[j - 1]]
      row[j] = Boolean(
        i + j === 0 ||
          (above[j] && isStar(i - 1, j)) ||
          (row[j - 1] && isStar(i, j - 1)) ||
          (above[j - 1] && x && y && x !== star && y !== star && agree(x, y)),
      )
    }
    if (!row.includes(true)) return false
    above = row
  }
  return above[b.length] === true
}

const alignParts = (a: readonly Part[], b: readonly Part[], isMutual: boolean): boolean =>
  align(a, b, ANY_DEPTH, isMutual, (x, y) => {
    if (!x.isWild && !y.isWild) return x.text === y.text
    const agree = (c: string, d: string) => c === d || c === '?' || (isMutual && d === '?')
    return align([...x.text], [...y.text], '*', isMutual, agree)
  })

const partsOf = (path: string): Part[] => path.split('/').map((text) => ({ text, isWild: false }))

/** Files, folders and globs, from the top of a repository. Only `*`, `**`, `?` and `{a,b}` are special. */
export class Scopes {
  readonly #patterns: Pattern[]
  readonly #paths: Set<string>
  readonly #globs: Pattern[]

  constructor(scopes: readonly string[]) {
    this.#patterns = scopes.flatMap(expand).map(compile)
    this.#paths = new Set(this.#patterns.flatMap(({ path }) => path ?? []))
    this.#globs = this.#patterns.filter(({ path }) => path === undefined)
  }

  has(path: string): boolean {
    const names = path.split('/')
    return (
      this.#paths.has('') ||
      names.some((_, index) => this.#paths.has(names.slice(0, index + 1).join('/'))) ||
      this.#globs.some(({ parts }) => alignParts(parts, partsOf(path), false))
    )
  }

  /** False only when no path is in both. */
  mayOverlap(other: Scopes): boolean {
    const reaches = (a: Scopes, b: Scopes) =>
      [...a.#paths].some((path) => b.has(path)) ||
      a.#globs.some((glob) => b.#patterns.some(({ parts }) => alignParts(glob.parts, parts, true)))
    return reaches(this, other) || reaches(other, this)
  }

  /** Whether `scope` lies within these. A plain name is taken for a file, so a diff must still be checked against both. */
  covers(scope: string): boolean {
    return new Scopes([scope]).#patterns.every(({ parts, path }) =>
      path && !/[\\/*]$/.test(scope)
        ? this.has(path)
        : this.#patterns.some((own) => alignParts(own.parts, parts, false)),
    )
  }
}
