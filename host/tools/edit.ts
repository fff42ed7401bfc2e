import { z } from 'zod'
import { clip } from '../../shared/text/text.ts'
import { changeText, filePath, readForEdit, toLf, writeText } from './files.ts'
import { replaceText } from './replace-text.ts'
import { defineTool } from './tool.ts'

export const write = defineTool(
  'Writes a whole file, and makes its folders. To change part of one, use edit.',
  z.object({ filePath, content: z.string() }),
  async ({ filePath, content }, { slot }, { signal }) => {
    await writeText(slot, filePath, content, signal)
    return `Wrote ${filePath}.`
  },
)

export const edit = defineTool(
  'Replaces text in a file. Copy oldString from the file, without the line numbers, and with enough around it that it is in only one place.',
  z.object({
    filePath,
    oldString: z.string(),
    newString: z.string(),
    replaceAll: z.boolean().optional().describe('Replace it in every place.'),
  }),
  async ({ filePath, oldString, newString, replaceAll = false }, { slot }, { signal }) => {
    if (oldString === newString) throw new Error('oldString and newString are the same.')
    if (oldString === '')
      return writeText(slot, filePath, newString, signal, true).then(() => `Wrote ${filePath}.`)
    let note = ''
    const content = changeText(await readForEdit(slot, filePath, signal), (before) => {
      const { text, loosely } = replaceText(before, toLf(oldString), toLf(newString), replaceAll)
      if (loosely)
        note = ` oldString was not there exactly, so check that this is what you meant to replace:\n${clip(loosely, 4000)}`
      return text
    })
    await writeText(slot, filePath, content, signal)
    return `Changed ${filePath}.${note}`
  },
)
