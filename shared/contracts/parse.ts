import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import type { ErrorCode } from '../errors/codes.ts'
import { type FieldError, invalidFields } from '../errors/errors.ts'
import { clip } from '../text/text.ts'

/** Of lists and objects, in a file or a body. What reads and writes them recurses. */
export const MAX_NESTING = 200

const EXPECTED: Record<string, string> = {
  array: 'must be a list, such as [one, two]',
  object: 'must be a set of keys and values',
  string: 'must be text',
  number: 'must be a number',
  int: 'must be a whole number',
}

/** Parses input from outside, or throws an error that names each wrong field and its cause. */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  code: ErrorCode,
): z.output<Schema> {
  const result = schema.safeParse(input, {
    error: (issue) => {
      if (issue.code === 'invalid_key') return issue.issues[0]?.message
      if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
        const words = issue.values.map(String)
        const hint = suggest(issue.input, words)
        return hint ? `must be one of ${words.join(', ')}${hint}` : undefined
      }
      if (issue.code !== 'invalid_type') return undefined
      return issue.input === undefined ? 'is required' : EXPECTED[issue.expected]
    },
  })
  if (result.success) return result.data
  throw invalidFields(code, result.error.issues.flatMap(describe))
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function describe(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== 'unrecognized_keys') {
    return [{ field: z.core.toDotPath(issue.path), message: issue.message }]
  }
  const messages = issue.message.split('\n')
  return issue.keys.map((key, index) => ({
    field: z.core.toDotPath([...issue.path, clip(key, 80)]),
    message: messages[index] ?? issue.message,
  }))
}

/** An object that refuses unknown keys and suggests the likely spelling. */
export function strictObject<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `is not a known key${suggest(key, Object.keys(shape))}`).join('\n')
        : undefined,
  })
}

export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0 || word.length > 200) return ''
  const begun = word.length > 4 ? known.filter((name) => name.startsWith(word)) : []
  if (begun.length > 0) return `; did you mean "${closest(word, begun)}"?`
  const nearest = closest(word, known)
  return distance(word, nearest) <= Math.max(2, word.length / 3) ? `; did you mean "${nearest}"?` : ''
}

/** A user's text. NUL is refused because neither Postgres nor a command line can carry it. */
export const text = (maxLength: number) =>
  z
    .string()
    .max(maxLength, `must be at most ${maxLength} characters long`)
    .refine((value) => !value.includes('\0'), 'must not contain a NUL character')

export const filledText = (maxLength: number) =>
  text(maxLength).refine((value) => value.trim() !== '', 'must not be empty')
