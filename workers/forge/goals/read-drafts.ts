import { z } from 'zod'
import type { IssueDraft } from '../../../shared/contracts/goals.ts'
import { parseJson } from '../../../shared/contracts/parse.ts'
import { clip, oneLine, withoutNul } from '../../../shared/text/text.ts'
import { withoutMentions } from '../remote/safe-text.ts'

export const MAX_DRAFTS = 5

const drafts = z.array(z.object({ title: z.string(), body: z.string() }))

/** Titles that differ only in case, punctuation or small words are the same. */
const gistOf = (title: string): string =>
  (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])
    .filter((word) => !['a', 'an', 'the'].includes(word))
    .join(' ')

/** The new issues in a model's reply, or undefined when it holds no list of them. */
export function readDrafts(
  reply: string,
  knownTitles: readonly string[],
  labels: string[],
): IssueDraft[] | undefined {
  const starts = [...reply.matchAll(/\[\s*[{\]]/g)].slice(0, 20).map(({ index }) => index)
  const lists = starts.map(
    (start) => drafts.safeParse(parseJson(reply.slice(start, reply.lastIndexOf(']') + 1))).data,
  )
  const known = new Set(['', ...knownTitles.map(gistOf)])
  return lists
    .find(Boolean)
    ?.filter(({ title }) => !known.has(gistOf(title)) && known.add(gistOf(title)))
    .slice(0, MAX_DRAFTS)
    .map(({ title, body }) => ({
      title: clip(withoutMentions(oneLine(title)), 250),
      body: clip(withoutMentions(withoutNul(body)), 60_000),
      labels,
    }))
}
