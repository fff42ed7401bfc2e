import type { Failure } from '../../../shared/contracts/receipts.ts'
import type { Forge } from '../../../shared/forges/forge.ts'
import type { Mirror } from '../../../shared/git/mirror.ts'
import { sha256 } from '../../../shared/runtime/digest.ts'
import type { Run } from '../../jobs/sync-job.ts'

/** A repository on a forge, by its API and by git. */
export interface Remote {
  url: string
  forge: Forge
  mirror: Mirror
  pollMs: number
}

export const reach = ({ forges, mirrors, guard }: Run, url: string): Remote => ({
  url,
  forge: forges.open(url, guard),
  mirror: mirrors.of(url),
  pollMs: forges.locate(url).forge.pollSeconds * 1000,
})

/**
 * An invisible line by which a comment or issue is found again. `name` holds an id that is never published, so nobody
 * can post the mark first.
 */
export const markOf = (name: string): string => `<!-- oxfleet ${sha256(name).slice(0, 24)} -->`

export const isMarked = (body: string): boolean => /<!-- oxfleet [0-9a-f]{24} -->/.test(body)

export const hasComment = async (forge: Forge, number: number, name: string): Promise<boolean> =>
  (await forge.listComments(number)).some(({ body }) => body.includes(markOf(name)))

export async function commentOnce(forge: Forge, number: number, name: string, words: string): Promise<void> {
  if (!(await hasComment(forge, number, name))) await forge.addComment(number, `${words}\n\n${markOf(name)}`)
}

export const ISSUE_CLOSED: Failure = { code: 'issue_closed', message: 'Its issue was closed.' }

export const CLAIM_BROKEN: Failure = { code: 'claim_broken', message: 'The claim on its issue was broken.' }
