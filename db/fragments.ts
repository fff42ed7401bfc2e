import { type SQL, sql } from 'drizzle-orm'

export const span = (ms: number): SQL => sql`${ms} * interval '1 millisecond'`

// By Postgres's clock, which all roles share.
export const ago = (ms: number): SQL => sql`now() - ${span(ms)}`
export const fromNow = (ms: number): SQL => sql`now() + ${span(ms)}`

/** Any number of ids as one parameter, so that the statement is the same for each number and can be prepared. */
export const uuids = (ids: readonly string[]): SQL => sql`${sql.param(ids)}::text[]::uuid[]`
