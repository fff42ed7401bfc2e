import { z } from 'zod'
import { bare, spellingsOf, splitList } from './spelling.ts'

const TRUTHS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/**
 * Brings what a person wrote into a schema's spelling: keys in any case, an empty value for none, one value for a list,
 * and numbers as text. What it cannot place stays as it is, for the schema to refuse by name.
 */
export function tidy(wrapped: z.core.$ZodType, value: unknown, key = ''): unknown {
  const schema = unwrap(wrapped)
  if (schema instanceof z.ZodObject) return isRecord(value) ? tidyObject(schema.shape, value) : value
  if (schema instanceof z.ZodDiscriminatedUnion && isRecord(value)) {
    const shapes = schema.options.map((option) => (option instanceof z.ZodObject ? option.shape : {}))
    return tidyObject(Object.assign({}, ...shapes), value)
  }
  if (schema instanceof z.ZodUnion && key === 'review')
    return schema.options.reduce((tidied, option) => tidy(option, tidied), value)
  if (schema instanceof z.ZodRecord && isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, tidy(schema.valueType, item)]),
    )
  }
  if (schema instanceof z.ZodArray)
    return toList(value, key)?.map((item) => tidy(schema.element, item)) ?? value
  if (typeof value !== 'string') return value
  if (schema instanceof z.ZodNumber) return toNumber(value) ?? value
  if (schema instanceof z.ZodBoolean) return Object.hasOwn(TRUTHS, bare(value)) ? TRUTHS[bare(value)] : value
  if (schema instanceof z.ZodEnum)
    return schema.options.find((word) => bare(String(word)) === bare(value)) ?? value
  return value
}

function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodPipe) return unwrap(schema.in)
  const isWrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodNullable ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodPrefault
  return isWrapper ? unwrap(schema.unwrap()) : schema
}

function tidyObject(shape: z.core.$ZodShape, given: Record<string, unknown>): Record<string, unknown> {
  const tidied = new Map<string, unknown>()
  const isFree = (field: string) => !Object.hasOwn(given, field) && !tidied.has(field)
  for (const [name, value] of Object.entries(given)) {
    const field = Object.hasOwn(shape, name)
      ? name
      : Object.keys(shape).find((field) => isFree(field) && spellingsOf(field).includes(bare(name)))
    const schema = field && shape[field]
    if (!schema) tidied.set(name, value)
    else if (value !== null || z.safeParse(schema, null).success)
      tidied.set(field, tidy(schema, value, field))
    // `validate:` with nothing after it may mean "the default" or "none", and an empty `backlog:` would take real issues.
    else if (['validate', 'setup', 'labels', 'backlog'].includes(field)) tidied.set(field, null)
  }
  return Object.fromEntries(tidied)
}

function toList(value: unknown, key: string): unknown[] | undefined {
  if (Array.isArray(value)) return value
  if (value === null) return undefined
  if (typeof value !== 'string') return [value]
  // No labels at all would take every open issue.
  if (splitList(value).length === 0) return key === 'labels' ? undefined : []
  // A program's arguments cannot be told apart without a shell.
  if (key === 'command') return /\s/.test(value) ? undefined : [value]
  if (!['setup', 'validate'].includes(key)) return splitList(value)
  // Several lines may be several commands or one script, and a script fails only when its last line does.
  return value.trim().includes('\n') ? undefined : [value]
}

/** `1,000` is left alone, since it may be one or a thousand. */
function toNumber(text: string): number | undefined {
  const plain = text
    .trim()
    .replace(/^\$ ?| ?(\$|USD)$/, '')
    .replace(/^−/, '-')
    .replace(/,(?=\d\d?$)/, '.')
  return /^[+-]?\d+(\.\d+)?$/.test(plain) ? Number(plain) : undefined
}
