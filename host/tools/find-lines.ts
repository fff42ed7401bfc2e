/** Ways to spell a line, from the strictest. Models get white space and punctuation slightly wrong. */
export const SPELLINGS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) =>
    line
      .replace(/[\u2018-\u201b]/g, "'")
      .replace(/[\u201c-\u201f]/g, '"')
      .replace(/[\u2010-\u2015]/g, '-')
      .replaceAll('\u2026', '...')
      .replace(/\s+/g, ' ')
      .trim(),
]

/** Where `wanted` begins in `lines`, from the line `from` on, with no two places overlapping. */
export function* findLines(lines: readonly string[], wanted: readonly string[], from = 0): Iterable<number> {
  // One search of one text stays quick where comparing line by line would not.
  const [text, sought] = [lines.slice(from), wanted].map((each) => `\n${each.join('\n')}\n`)
  if (!text || !sought || wanted.length > lines.length - from) return
  let [line, counted] = [from, 0]
  for (let at = text.indexOf(sought); at !== -1; at = text.indexOf(sought, at + sought.length - 1)) {
    for (; counted < at; counted = text.indexOf('\n', counted + 1)) line += 1
    yield line
  }
}
