import { z } from 'zod'

export type Json = Record<string, unknown>

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Unlike `z.object`, it does not copy, which counts in a conversation of a thousand turns. */
export const jsonObject = z.custom<Json>(isJson, 'must be a set of keys and values')

export const objectsIn = (list: unknown): Json[] => (Array.isArray(list) ? list.filter(isJson) : [])

export const without = (json: Json, fields: readonly string[] = []): Json =>
  fields.some((field) => field in json)
    ? Object.fromEntries(Object.entries(json).filter(([field]) => !fields.includes(field)))
    : json

/** A provider's mistake in one field must not cost us the others. */
export const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().catch(null).optional()

export const someText = lenient(z.string())
export const tokenCount = z.int32().min(0)
export const modelName = z.string().max(200)
export const outputLimit = z.int().min(1)

export const toEvent = (data: string, name?: string): string =>
  `${name ? `event: ${name}\n` : ''}data: ${data.replaceAll('\n', ' ')}\n\n`

/** Safe to put in an `event:` line. */
export const eventName = z.string().regex(/^[\w.-]+$/)
