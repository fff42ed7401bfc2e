import { pgTable, text } from 'drizzle-orm/pg-core'
import { bytes, createdAt } from './columns.ts'

/** Snapshots, bundles and conversations, by the digest of their content. */
export const blobs = pgTable('blobs', {
  digest: text().primaryKey(),
  content: bytes().notNull(),
  storedAt: createdAt(),
})
