import fc from 'fast-check'
import picomatch from 'picomatch'
import { describe, expect, it } from 'vitest'
import { findScopeProblem, Scopes } from '../../shared/contracts/scopes.ts'

const of = (...scopes) => new Scopes(scopes)

const NAMES = ['a', 'b', 'ab', 'a.ts', '.b']
const deeper = (paths) => paths.flatMap((path) => NAMES.map((name) => `${path}/${name}`))
const PATHS = [NAMES, deeper(NAMES), deeper(deeper(NAMES))].flat()
const part = fc.constantFrom(...NAMES, '*', '**', '?', 'a*', '*b', '*.ts', '?b', '{a,b}', '{ab,a/b}')
const scope = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'))
const options = { seed: 1, numRuns: 1500 }

describe('write scopes', () => {
  it('that are judged disjoint never match a common path', () => {
    let disjoint = 0
    const property = fc.property(scope, scope, (a, b) => {
      const [first, second] = [of(a), of(b)]
      expect(first.mayOverlap(second)).toBe(second.mayOverlap(first))
      fc.pre(!first.mayOverlap(second))
      disjoint += 1
      expect(PATHS.filter((path) => first.has(path) && second.has(path))).toEqual([])
    })
    fc.assert(property, options)
    expect(disjoint).toBe(options.numRuns)
  })

  it('match what picomatch does, and a plain name has all below it', () => {
    const property = fc.property(scope, (text) => {
      // Picomatch is not of one mind about whether `x/**` has `x`, or `**/**` needs a folder.
      fc.pre(!/\*\*$|\*\*\/\*\*/.test(text))
      const [ours, theirs] = [
        of(text),
        picomatch(/[*?]/.test(text) ? text : [text, `${text}/**`], { dot: true }),
      ]
      expect(PATHS.filter((path) => ours.has(path) !== theirs(path))).toEqual([])
    })
    fc.assert(property, { ...options, numRuns: 300 })
  })

  it.each(['src', 'src/', 'src/**', '**/*.ts', './src', '/src', 'src\\a.ts', '.', '{src,lib}/?.*'])(
    'take %s to overlap src/a.ts',
    (text) => {
      expect([of(text).mayOverlap(of('src/a.ts')), of(text).has('src/a.ts')]).toEqual([true, true])
    },
  )

  it.each([
    ['src', 'src-old'],
    ['src/**/*.ts', 'src/**/*.css'],
    ['*.md', 'docs/a.md'],
    ['app/[id]', 'app/i'],
  ])('take %s and %s to be disjoint', (a, b) => {
    expect(of(a).mayOverlap(of(b))).toBe(false)
  })

  it.each([
    ['src', 'src/**/*.ts', true],
    ['src/', './src/a.ts', true],
    ['**/*.ts', 'src/a.ts', true],
    ['src/*.ts', 'src/a?.ts', true],
    ['src/?.ts', 'src/*.ts', false],
    ['src', 'src-old/a', false],
    ['src/*', 'src/a/', false],
    ['src/*.ts', 'src/**', false],
  ])('take %s to cover %s: %s', (outer, inner, expected) => {
    expect(of(outer).covers(inner)).toBe(expected)
  })

  it.each(['../a', 'src/{..,a}/b', '!src/gen', '{a,b}'.repeat(40)])('refuse %s', (text) => {
    expect(findScopeProblem(text)).toMatch(/^(must|cannot) /)
  })
})
