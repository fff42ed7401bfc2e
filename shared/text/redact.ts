/** A shorter value is too likely to be an ordinary word. */
export const SHORTEST_SECRET = 8
export const REDACTED = '[hidden]'

export const hideKey = (text: string, { gatewayKey }: { gatewayKey: string }): string =>
  text.replaceAll(gatewayKey, '[lease key]')

/** Whole, and as it looks at each alignment inside a longer text, such as `user:secret`. */
function inBase64(value: string): string[] {
  const inner = [0, 1, 2].map((shift) => {
    const bytes = Buffer.concat([Buffer.alloc(shift), Buffer.from(value)])
    return bytes.toString('base64').slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3))
  })
  return [Buffer.from(value).toString('base64'), ...inner]
}

/** Takes secrets out of text: as they are, line by line, URL-encoded and in base 64. */
export class Redactor {
  /** Longest first. None has a line break. */
  readonly forms: readonly string[]

  constructor(values: readonly string[]) {
    const forms = values
      .map((value) => value.trim())
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .flatMap((value) => [...value.split(/\r?\n/), encodeURIComponent(value), ...inBase64(value)])
    this.forms = [...new Set(forms)]
      .filter((form) => form.length >= SHORTEST_SECRET && form !== REDACTED)
      .sort((a, b) => b.length - a.length)
  }

  hide(text: string): string {
    return this.forms.reduce((rest, form) => rest.replaceAll(form, REDACTED), text)
  }

  /** The values of `keptKey` are the user's own words, and stay as they are. */
  stringify(value: unknown, keptKey?: string): string {
    if (this.forms.length === 0) return JSON.stringify(value)
    return JSON.stringify(value, (key, item) =>
      typeof item === 'string' && key !== keptKey ? this.hide(item) : item,
    )
  }

  /** For output that comes in pieces. What may be the start of a secret is held back until the next, or the last. */
  stream(): (piece: string, isLast?: boolean) => string {
    let held = ''
    return (piece, isLast) => {
      const text = this.hide(held + piece)
      let at = isLast ? text.length : Math.max(0, text.length - (this.forms[0]?.length ?? 0))
      while (at < text.length && !this.forms.some((form) => form.startsWith(text.slice(at)))) at++
      held = text.slice(at)
      return text.slice(0, at)
    }
  }
}
