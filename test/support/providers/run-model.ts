import { generate } from './answer.ts'
import { overrideTokens, overrideUsage, priceOf, promptTokens } from './bill.ts'
import { createPromptCache } from './prompt-cache.ts'

/** Gives a function that plays a script's reply as the model would, and adds it to the stand-in's bill. */
export function createModelRunner(standIn) {
  const caches = new Map()

  function countPrompt({ provider, wire, model, prompt, body, size }) {
    if (!caches.has(model))
      caches.set(
        model,
        createPromptCache(() => standIn.now()),
      )
    const found = provider.uncachedWire === wire ? {} : model.cache?.(caches.get(model), prompt, body)
    const { cached = 0, written = 0, writtenForHour = 0 } = found ?? {}
    return { input: size - cached - written, cached, written, writtenForHour }
  }

  return (exchange, reply) => {
    const { provider, issued, wire, format, body, prompt, model } = exchange
    const answer = generate(reply, {
      maxTokens: provider.flatTokens ? Infinity : (prompt.maxTokens ?? model.maxOutput),
      thinks: provider.thinks?.(exchange) ?? true,
      callPrefix: format.callPrefix,
    })
    issued.seals.set(answer.seal, answer.reasoning)

    const counted = { ...countPrompt(exchange), ...answer.tokens, ...provider.flatTokens }
    const tokens = overrideTokens(counted, reply.usage ?? {}, { wire, hidesThinking: provider.hidesThinking })
    const listUsd = priceOf(tokens, model)
    const hasFailed = Boolean(body.stream) && reply.before === 'error'
    const usd = provider.charge?.({ listUsd, hasFailed, standIn }) ?? listUsd
    standIn.billUsd += usd
    standIn.billedTokens += promptTokens(tokens) + tokens.output

    const { input, cached, written, output } = tokens
    const answered = { ...exchange, standIn, answer, tokens, listUsd, served: model.served ?? body.model }
    return {
      ...answered,
      usage: overrideUsage(format.usage(answered), reply.usage, wire),
      billed: provider.receipt?.(tokens, reply) ?? { input, cached, written, output, usd },
    }
  }
}
