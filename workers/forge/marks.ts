import { sha256 } from '../../shared/digest.ts'
import type { Forge } from '../../shared/forges/forge.ts'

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
