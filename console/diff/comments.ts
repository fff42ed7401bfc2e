import { fence } from '../../shared/text/text.ts'
import { readStored, useStored } from '../client/storage.ts'

export interface Comment {
  path: string
  /** Tells its line from the file's others. */
  key: string
  line: number
  isRemoved: boolean
  code: string
  text: string
}

export interface Comments {
  all: Comment[]
  set(all: Comment[]): void
}

interface Kept {
  commit?: string | null | undefined
  all: Comment[]
}

/** They are about one version of the work, and are kept in the tab until they are sent. */
export function useComments(childId: string, commit: string | null | undefined): Comments {
  const [kept, keep] = useStored<Kept>(`comments ${childId}`, {
    all: [],
  })
  return { all: kept.commit === commit ? kept.all : [], set: (all) => keep({ commit, all }) }
}

export function hasComments(childId: string, commit: string | null): boolean {
  const kept = readStored<Kept>(`comments ${childId}`)
  return kept?.commit === commit && kept.all.some(({ text }) => text.trim())
}

export const listWritten = ({ all }: Comments): Comment[] => all.filter(({ text }) => text.trim())

export const quoteComment = ({ path, line, isRemoved, code, text }: Comment): string =>
  `In ${path}, at ${isRemoved ? 'the removed ' : ''}line ${line}:\n${fence(code.slice(0, 500))}\n${text.trim()}`
