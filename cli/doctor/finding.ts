import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'

export interface Finding {
  part: string
  isFine: boolean
  text: string
}

/** What `look` says of a part, or the error that it throws. */
export async function examine(part: string, look: () => Promise<string> | string): Promise<Finding> {
  try {
    return { part, isFine: true, text: await look() }
  } catch (error) {
    if (!(error instanceof OxfleetError)) throw error
    return { part, isFine: false, text: messageOf(error) }
  }
}
