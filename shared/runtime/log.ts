import type { Logger } from 'pino'
import { messageOf } from '../errors/errors.ts'

export type Log = Logger

/** A handler for work that nobody awaits and that will be tried again. It logs the cause, never a query's values. */
export const warnOf =
  (log: Log, what: string) =>
  (error: unknown): void =>
    log.warn({ cause: messageOf(error) }, what)
