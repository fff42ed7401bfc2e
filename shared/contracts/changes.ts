import { z } from 'zod'

const changedFile = z.object({
  path: z.string(),
  kind: z.enum(['added', 'deleted', 'changed', 'renamed']),
  /** The name that it had before it was renamed. */
  from: z.string().nullable(),
  /** Null for a binary file. */
  added: z.int().nullable(),
  removed: z.int().nullable(),
  /** Its part of the diff, from the first "@@". Null when it is too large to show. */
  hunks: z.string().nullable(),
})
export type ChangedFile = z.infer<typeof changedFile>

export const changes = z.object({ files: z.array(changedFile), unlisted: z.int() })
export type Changes = z.infer<typeof changes>
