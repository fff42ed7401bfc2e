const UTF_16: Record<string, string> = { '255,254': 'utf-16le', '254,255': 'utf-16be' }

/** A Western language has few accents in a row. Other code pages give many, or signs and capitals within a word. */
const NOT_WESTERN = /[^ -~\s“”‘’„«»…–—]{3}|\p{Cc}(?<!\s)|\p{Ll}([³¹±¶¼¾¿]+\p{L}|[ŽŠŸ†‡ˆ‰])/u

/** UTF-8, UTF-16 with a byte-order mark, or Windows-1252, with any line ends. It throws on anything else. */
export function decodeText(bytes: Uint8Array): string {
  const text = decode(bytes)
  if (text === undefined || text.includes('\0')) {
    const isZip = bytes.subarray(0, 4).join() === '80,75,3,4'
    throw new Error(
      isZip ? 'it is a workbook or an archive; save it as CSV' : 'it is not UTF-8 text; save it as UTF-8',
    )
  }
  return text.replace(/\r\n?/g, '\n')
}

function decode(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(UTF_16[bytes.subarray(0, 2).join()] ?? 'utf-8', { fatal: true }).decode(bytes)
  } catch {
    // Unless it is told to stream, Node 20 reads this encoding as Latin-1, and loses its quotes and dashes.
    const text = new TextDecoder('windows-1252').decode(bytes, { stream: true })
    // The second is a UTF-8 character, so the file mixes two encodings.
    return NOT_WESTERN.test(text) || /[ÂÃ][\xa0-\xbf]|â€|ï»¿/.test(text) ? undefined : text
  }
}
