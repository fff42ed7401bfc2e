import { stringify } from 'yaml'
import { messageOf } from '../../shared/errors/errors.ts'
import { decodeText } from '../../shared/files/decode-text.ts'
import { looksStructured } from '../../shared/files/tasks/read-structure.ts'
import { readTasks } from '../../shared/files/tasks/read-tasks.ts'
import { oneLine } from '../../shared/text/text.ts'

/** The text for the form. That has no file name, so other formats are given as YAML. */
export async function readUpload(file: File): Promise<string> {
  try {
    const text = decodeText(new Uint8Array(await file.arrayBuffer()))
    // As it is, it keeps its comments, and a mistake in it can be mended in the form.
    if (/\.(json|ya?ml)$/i.test(file.name) && looksStructured(text)) return text
    const { data, notes } = readTasks(text, file.name)
    return notes.map((note) => `# ${oneLine(note)}\n`).join('') + stringify(data, { lineWidth: 0 })
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`)
  }
}
