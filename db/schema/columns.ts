import { bigint, customType, timestamp } from 'drizzle-orm/pg-core'

// Users' and models' text goes into `json` columns, never `jsonb`, which refuses NUL and half a surrogate pair.

export const moment = () => timestamp({ withTimezone: true, precision: 3 })
export const createdAt = () => moment().notNull().defaultNow()
export const wide = () => bigint({ mode: 'number' })
/** Orders a table's rows, and serves as the cursor of its list. */
export const serial = () => wide().notNull().generatedAlwaysAsIdentity()
export const bytes = customType<{ data: Buffer }>({ dataType: () => 'bytea' })
