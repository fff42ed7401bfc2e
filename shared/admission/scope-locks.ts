import { identify } from '../config/repositories.ts'
import type { Config } from '../config/schema.ts'
import { type Blocker, blockedBy } from '../contracts/receipts.ts'
import { Scopes } from '../contracts/scopes.ts'
import { clip, oneLine } from '../text/text.ts'
import type { LiveLease, OpenDispatch, WaitingChild } from './snapshot.ts'

/** Each new holder changes the reason of every child that names it, so only the first few in line do. */
const NAMED = 20

type Writer = Pick<WaitingChild, 'taskId' | 'terms' | 'mode'>

const writes = ({ terms, mode }: Writer): boolean => mode === 'work' && terms.writeScopes.length > 0

/**
 * Keeps children whose scopes may overlap from running together in one repository. Only a lease holds a scope, so a parent
 * that waits is in nobody's way, and there is no deadlock.
 */
export class ScopeLocks {
  readonly #config: Config
  readonly #holders = new Map<string, { taskId: string; scopes: Scopes }[]>()
  readonly #keys = new Map<string, string>()
  /** Holders are only added, so each child is compared with each once. */
  readonly #asked = new Map<string, { scopes: Scopes; compared: number; blocker?: Blocker }>()
  #blocked = 0

  constructor(leases: readonly LiveLease[], config: Config) {
    this.#config = config
    for (const lease of leases) this.take(lease, lease)
  }

  find(dispatch: OpenDispatch, child: WaitingChild): Blocker | undefined {
    const holders = writes(child) ? this.#holdersIn(dispatch.repository) : []
    if (holders.length === 0) return undefined
    const asked = this.#asked.get(child.id) ?? { scopes: new Scopes(child.terms.writeScopes), compared: 0 }
    this.#asked.set(child.id, asked)
    const holder = asked.blocker
      ? undefined
      : holders.slice(asked.compared).find(({ scopes }) => scopes.mayOverlap(asked.scopes))
    asked.compared = holders.length
    if (holder) {
      const whose = this.#blocked++ < NAMED ? `"${clip(oneLine(holder.taskId), 100)}"` : 'another task'
      const message = `Its write scopes may overlap those of ${whose}, which is being worked in the same repository.`
      asked.blocker = blockedBy('write_scope_conflict', message)
    }
    return asked.blocker
  }

  take({ repository }: Pick<OpenDispatch, 'repository'>, child: Writer): void {
    if (writes(child))
      this.#holdersIn(repository).push({ taskId: child.taskId, scopes: new Scopes(child.terms.writeScopes) })
  }

  #holdersIn(repository: string) {
    const key = this.#keys.get(repository) ?? identify(this.#config, repository)
    this.#keys.set(repository, key)
    const holders = this.#holders.get(key) ?? []
    this.#holders.set(key, holders)
    return holders
  }
}
