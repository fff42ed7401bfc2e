import type { Forge } from '../../shared/forges/forge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import type { Run } from '../chores/chore.ts'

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
