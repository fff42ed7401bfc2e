/**
 * Tokens are counted as `{ input, cached, written, output }`, which do not overlap. `writtenForHour` is a
 * part of `written`, and `thinking` a part of `output`. Prices have the same names, in dollars for a million.
 */

export const promptTokens = ({ input, cached, written }) => input + cached + written

/** Past a model's `long.above` prompt tokens, the whole request has the higher prices. */
export function priceOf(tokens, { prices, long }) {
  const rates = long && promptTokens(tokens) > long.above ? long.prices : prices
  const billed = { ...tokens, written: tokens.written - tokens.writtenForHour }
  return Object.entries(rates).reduce((sum, [name, rate]) => sum + billed[name] * rate, 0) / 1e6
}

/**
 * Takes the counts that a script put in `usage`, so that the bill agrees with what is reported. The names of
 * chat completions work on every wire.
 */
export function overrideTokens(tokens, usage, { wire, hidesThinking }) {
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details
  const cached = details?.cached_tokens ?? usage.cache_read_input_tokens ?? tokens.cached
  const written = details?.cache_write_tokens ?? usage.cache_creation_input_tokens ?? tokens.written
  const prompt = usage.prompt_tokens ?? usage.input_tokens ?? promptTokens(tokens)
  const isNet = wire === 'messages' && 'input_tokens' in usage
  const output = usage.completion_tokens ?? usage.output_tokens
  return {
    input: isNet ? prompt : Math.max(0, prompt - cached - written),
    cached,
    written,
    writtenForHour: Math.min(written, tokens.writtenForHour),
    output: output === undefined ? tokens.output : output + (hidesThinking ? tokens.thinking : 0),
    thinking: tokens.thinking,
  }
}

/** The usage to send: none for null, or else the provider's own with the script's fields over it. */
export function overrideUsage(own, usage, wire) {
  if (usage === null) return undefined
  const suitsWire = ([name]) => wire === 'chat' || !/^(prompt|completion)_tokens/.test(name)
  return { ...own, ...Object.fromEntries(Object.entries(usage ?? {}).filter(suitsWire)) }
}
