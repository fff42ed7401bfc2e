import { stringify } from 'yaml'
import { dispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { decodeText } from '../../shared/files/decode-text.ts'
import { looksStructured } from '../../shared/files/tasks/read-structure.ts'
import { readTasks } from '../../shared/files/tasks/read-tasks.ts'
import { oneLine } from '../../shared/text/text.ts'

/** The text for the form, once it is known to be good. The form has no file name, so other formats are given as YAML. */
export async function readUpload(file: File, columns = ''): Promise<string> {
  try {
    const text = decodeText(new Uint8Array(await file.arrayBuffer()))
    const { data, notes } = readTasks(text, file.name, columns)
    parse(dispatchRequest, { repository: '.', ...data }, 'invalid_request')
    // As it is, it keeps its comments.
    if (/\.ya?ml$/i.test(file.name) && looksStructured(text)) return text
    return notes.map((note) => `# ${oneLine(note)}\n`).join('') + stringify(data, { lineWidth: 0 })
  } catch (error) {
    const code = error instanceof OxfleetError ? error.code : 'unreadable_file'
    throw new OxfleetError(code, `${file.name}:\n${messageOf(error)}`)
  }
}
