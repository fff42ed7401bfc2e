import type { ChildRow } from '../../../db/schema/index.ts'
import { harnessOf } from '../../../shared/config/profiles.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import type { Forge } from '../../../shared/forges/contract/forge.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { sha256 } from '../../../shared/runtime/digest.ts'
import type { Run } from '../../jobs/sync-job.ts'

/** A repository on a forge, by its API and by git. */
export interface Remote {
  url: string
  forge: Forge
  mirror: Mirror
  pollMs: number
  /** Comes before each push. `name` tells it from others. */
  takePush(name: string): Promise<void>
}

/** The reads of one that `isRoutine` give way to publishing when the forge's allowance runs low. */
export const reach = ({ forges, mirrors, guard }: Run, url: string, { isRoutine = false } = {}): Remote => ({
  url,
  forge: forges.open(url, { guard, isRoutine }),
  mirror: mirrors.of(url),
  pollMs: forges.locate(url).forge.pollSeconds * 1000,
  takePush: (name) => forges.takePush(url, name),
})

/**
 * An invisible line by which a comment or issue is found again. `name` holds an id that is never published, so nobody
 * can post the mark first.
 */
export const markOf = (name: string): string => `<!-- oxfleet ${sha256(name).slice(0, 24)} -->`

/** "Quote reply" copies a mark, but not to the start of a line. */
export const isOwn = (body: string): boolean => /^<!-- oxfleet [0-9a-f]{24} -->/m.test(body)

export const hasComment = async (forge: Forge, number: number, name: string): Promise<boolean> =>
  (await forge.issues.listComments(number)).some(({ body }) => body.includes(markOf(name)))

export async function commentOnce(forge: Forge, number: number, name: string, words: string): Promise<void> {
  if (!(await hasComment(forge, number, name)))
    await forge.issues.addComment(number, `${words}\n\n${markOf(name)}`)
}

export const ISSUE_CLOSED: Failure = { code: 'issue_closed', message: 'Its issue was closed.' }

export const CLAIM_BROKEN: Failure = { code: 'claim_broken', message: 'The claim on its issue was broken.' }

/** A child's last words if they are a model's. A command's are its output, which is never posted. */
export const summaryOf = (
  { config }: Run,
  { profile, result }: Pick<ChildRow, 'profile' | 'result'>,
): string => (harnessOf(config, profile).hasConversation && result?.summary) || ''
