import { listChildren } from '../../db/receipts/read-children.ts'
import { listDispatches } from '../../db/receipts/read-dispatches.ts'
import type { Db } from '../../db/store/store.ts'
import { describePhase } from '../../shared/contracts/phases.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { nameConcerns } from '../../shared/lifecycle/concerns.ts'
import { summarize } from '../../shared/lifecycle/summarize.ts'
import { clip, excerpt, fence, oneLine } from '../../shared/text/text.ts'

const TOLD = { dispatches: 3, children: 30, planLength: 6000 }

function describeChild({
  title,
  phase,
  landing,
  result,
  error,
  blockedBy,
  publication,
}: ChildReceipt): string {
  const how = [describePhase(phase), landing?.state, nameConcerns(result?.concerns)]
    .filter(Boolean)
    .join('; ')
  const words = (error ?? publication?.error ?? blockedBy)?.message ?? result?.summary ?? ''
  const plan = result?.plan ? `\n${excerpt(result.plan, TOLD.planLength)}` : ''
  return `- ${clip(oneLine(title), 100)} (${how}): ${oneLine(excerpt(words, 400))}${plan}`
}

/** How a conversation's latest dispatches stand now, for its model. Undefined when it has none. */
export async function describeWork(db: Db, conversationId: string): Promise<string | undefined> {
  const { items } = await listDispatches(db, { conversationId, limit: TOLD.dispatches })
  const lines: string[] = []
  for (const dispatch of items.toReversed()) {
    const { items, next } = await listChildren(db, dispatch.id, { limit: TOLD.children })
    lines.push(summarize(dispatch), ...items.map(describeChild), ...(next ? ['More are not listed.'] : []))
  }
  if (lines.length === 0) return undefined
  return `From Oxfleet, not the user: this is how the latest work from this conversation stands now.\n${fence(lines.join('\n'))}`
}
