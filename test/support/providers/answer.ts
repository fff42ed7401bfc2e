import { randomBytes } from 'node:crypto'
import { CHARS_PER_TOKEN, countTokens } from './prompt.ts'

export const newId = (prefix) => `${prefix}${randomBytes(12).toString('hex')}`

/** The pieces in which a text is streamed. */
export const wordsOf = (text) => (text ? text.split(/(?= )/) : [])
export const halvesOf = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)]

/**
 * What the model makes of a script's reply within `maxTokens`. It thinks, then writes, then calls tools, and
 * stops wherever the tokens run out, even in the middle of a call's arguments.
 */
export function generate(reply, { maxTokens, thinks, callPrefix }) {
  let [output, end] = [0, reply.end]
  function spend(tokens) {
    const granted = Math.min(tokens, maxTokens - output)
    if (granted < tokens) end = 'length'
    output += granted
    return granted
  }
  const fit = (text) => text?.slice(0, spend(countTokens(text)) * CHARS_PER_TOKEN)

  const thinking = thinks ? spend(reply.thinkingTokens ?? countTokens(reply.reasoning)) : 0
  const text = fit(reply.text ?? (end === 'refused' ? 'I cannot help with that.' : undefined))
  const calls = (reply.calls ?? [])
    .map(([name, input = {}, namespace]) => {
      const whole = JSON.stringify(input)
      const json = fit(whole)
      return { id: newId(callPrefix), name, namespace, json, input: json === whole ? input : {} }
    })
    .filter(({ json }) => json)
  return {
    reasoning: thinks ? reply.reasoning : undefined,
    seal: randomBytes(48).toString('base64'),
    text,
    calls,
    end: end ?? (calls.length > 0 ? 'calls' : 'stop'),
    tokens: { output, thinking },
  }
}
