import { z } from 'zod'
import type { ErrorCode } from '../errors/codes.ts'

export const pageRequest = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.coerce.number('is not a cursor from an earlier page').int().min(0).optional(),
})
export type PageRequest = z.infer<typeof pageRequest>

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable() })

export interface Page<Item> {
  items: Item[]
  next: string | null
}

/** Any text is let through, so that a client can read the errors of a newer server. */
export const errorCode = z.string().pipe(z.custom<ErrorCode>())

export const problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: errorCode,
    detail: z.string(),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: 'Problem' })
