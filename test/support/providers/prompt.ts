/**
 * Each format reads a request into one prompt: `{ tools, messages, maxTokens }`. A message is `{ role, parts
 * }`, and one of role "tool" also has the id of the call that it `answers`. A part has a `type` (tool, text,
 * picture, call or reasoning) and a `text`. It may carry a cache `mark`, and a `seal`: a signature or
 * encrypted reasoning.
 */

export const CHARS_PER_TOKEN = 4
const PICTURE_TOKENS = 1500

export const countTokens = (text = '') => Math.ceil(text.length / CHARS_PER_TOKEN)
export const tokensOf = ({ type, text }) => (type === 'picture' ? PICTURE_TOKENS : countTokens(text))

/** In the order in which a model reads them, and a cache matches them. */
export const partsOf = ({ tools, messages }) => [...tools, ...messages.flatMap(({ parts }) => parts)]
export const sizeOf = (prompt) => partsOf(prompt).reduce((sum, part) => sum + tokensOf(part), 0)
export const ofType = (type, parts) => parts.filter((part) => part.type === type)

/** Every format lets a string stand for one text part. */
export const listContent = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])

export const readTool = ({ cache_control: mark, ...tool }) => ({
  type: 'tool',
  name: tool.function?.name ?? tool.name ?? tool.type,
  text: JSON.stringify(tool),
  mark,
})

/** Makes one turn of each run of the assistant's messages. */
export function joinTurns(messages) {
  const turns = []
  for (const message of messages) {
    const last = turns.at(-1)
    if (message.role === 'assistant' && last?.role === 'assistant') last.parts.push(...message.parts)
    else turns.push(message)
  }
  return turns
}

/** The id of the first `call` that the messages right after it leave unanswered, or of a `result` of no call. */
export function findUnpaired({ messages }) {
  const waiting = new Set()
  for (const { role, parts, answers } of messages) {
    if (role === 'tool' && !waiting.delete(answers)) return { result: answers ?? '' }
    if (role !== 'tool' && waiting.size > 0) break
    for (const { id } of ofType('call', parts)) waiting.add(id)
  }
  return waiting.size > 0 ? { call: [...waiting][0] ?? '' } : undefined
}

/** What a script is told of a prompt. */
export function summarize(prompt) {
  const parts = partsOf(prompt)
  const textsOf = (wanted) =>
    prompt.messages
      .filter(({ role }) => role === wanted)
      .map((message) => ofType('text', message.parts).map(({ text }) => text))
      .map((texts) => texts.join(''))
  return {
    system: textsOf('system').join('\n'),
    prompt: textsOf('user')[0],
    users: textsOf('user'),
    results: textsOf('tool'),
    turn: textsOf('assistant').length + 1,
    tools: prompt.tools.map(({ name }) => name),
    pictures: ofType('picture', parts).length,
    seals: parts.flatMap(({ seal }) => seal || []),
  }
}
