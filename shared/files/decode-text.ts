/** UTF-8, with or without a byte-order mark, and with any line ends. It throws on anything else. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    throw new Error('it is not UTF-8 text; save it as UTF-8, or a spreadsheet as "CSV UTF-8"')
  }
}
