import type { ErrorCode } from './codes.ts'
import { traitsOf } from './codes.ts'
/**
 * A failure that a user can act on. `code` is stable, and the message names the cause. `status` is the code's own
 * unless another is given.
 */
export class OxfleetError extends Error {
  readonly code: ErrorCode
  readonly status: number
  readonly fields: readonly FieldError[]

  constructor(
    code: ErrorCode,
    message: string,
    options: { status?: number; fields?: readonly FieldError[]; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause })
    this.name = 'OxfleetError'
    this.code = code
    this.status = options.status ?? traitsOf(code).status ?? 422
    this.fields = options.fields ?? []
  }
}

export interface FieldError {
  field: string
  message: string
}

const FIELDS_IN_MESSAGE = 10

export function invalidFields(code: ErrorCode, fields: readonly FieldError[]): OxfleetError {
  const lines = fields
    .slice(0, FIELDS_IN_MESSAGE)
    .map(({ field, message }) => (field ? `${field}: ${message}` : message))
  if (fields.length > lines.length) lines.push(`and ${fields.length - lines.length} more`)
  return new OxfleetError(code, lines.join('\n'), { fields })
}

export function notFound(kind: string, id: string): OxfleetError {
  return new OxfleetError('not_found', `There is no ${kind} with the id ${id}.`)
}

/** The innermost cause says what happened; wrappers such as "fetch failed" and "Failed query" do not. */
export function messageOf(error: unknown): string {
  if (error instanceof OxfleetError) return error.message
  if (error instanceof AggregateError && error.errors.length > 0) return messageOf(error.errors[0])
  if (error instanceof Error) return error.cause instanceof Error ? messageOf(error.cause) : error.message
  return String(error)
}

/** The system or driver code (`ENOENT`, `57P01`) of an error or of what caused it. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause)
}

/** For `catch`: an error with this code becomes undefined. */
export const unlessCode =
  (code: ErrorCode | `E${Uppercase<string>}`) =>
  (error: unknown): Promise<undefined> =>
    codeOf(error) === code ? Promise.resolve(undefined) : Promise.reject(error)

/** Whether a server did not answer, as opposed to refusing. */
export const isAway = (error: unknown): boolean => hasCode(error, 'unavailable')

export const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  )

export const hasCode = (error: unknown, code: ErrorCode): boolean =>
  error instanceof OxfleetError && error.code === code
