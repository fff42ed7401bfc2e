import fc from 'fast-check'
import { expect, it } from 'vitest'
import { packConversation, unpackConversation } from '../../host/lease/stored-conversation.ts'

it('gives a conversation back exactly, whatever changed between its checkpoints', async () => {
  const piece = fc.constantFrom('', 'a', 'é', 'a'.repeat(1023), 'ab'.repeat(700))
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => Buffer.from(pieces.join('')))
  await fc.assert(
    fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 5 }), async (texts) => {
      const chain = await Promise.all(texts.map((text, n) => packConversation(text, texts[n - 1])))
      expect(String(await unpackConversation(chain))).toBe(String(texts.at(-1)))
    }),
    { seed: 7 },
  )
})
