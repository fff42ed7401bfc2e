import { costsLike, mean, type PastCost, total } from './forecast.ts'

/** A child that has yet to end. Money is in nano-dollars. */
export interface Spender {
  id: string
  kind: string
  accountId: string
  spent: number
  priority: number
  /** Other children wait for it. */
  isAwaited: boolean
  isRunning: boolean
}

/** Children of one kind that have never had a lease. */
export interface Unbegun extends Pick<Spender, 'kind' | 'accountId'> {
  n: number
}

/**
 * When the money is short, a child is promised this many times what it probably needs. Fewer then run at once, so fewer are
 * left halfway at the end, and nothing is lost by it but time.
 */
const CAUTION = 2

/** A child starts only with this much to spare, so that one which was stopped does not come and go. */
const MARGIN = 1.3

/** A task that has just passed another's cost is probably as near its end, though not yet at it. */
const NEARLY = 1.1
const LEAST_WHOLE = 1.03

/** With nothing dearer to go by, a task is taken to be halfway. So that guess holds nobody back until half the money is gone. */
function expectWhole(spent: number, costs: readonly number[]): number {
  const dearer = spent > 0 ? costs.filter((cost) => NEARLY * cost > spent) : costs
  return dearer.length > 0 ? Math.max(mean(dearer), LEAST_WHOLE * spent) : 2 * spent
}

/**
 * What is left under one ceiling, and whom it goes to. Work that stops halfway is worth nothing, so when the money
 * probably cannot finish all that has begun, it goes to as many as it can finish, and nothing new starts.
 */
export class Purse {
  readonly left: number
  /** What all the children that have yet to end will probably cost from here. */
  readonly need: number
  readonly #past: readonly PastCost[]
  readonly #costs = new Map<string, number[]>()
  readonly #needs = new Map<string, number>()
  readonly #running: Spender[]
  #promised: number

  /** `begun` are the children under this ceiling that have had a lease, whether or not they have one now. */
  constructor(
    left: number,
    begun: readonly Spender[],
    past: readonly PastCost[],
    unbegun: readonly Unbegun[],
  ) {
    this.left = left
    this.#past = past
    // The first tasks to end are the cheapest. So what is expected of those under way counts too, dearest first.
    for (const spender of begun.toSorted((a, b) => b.spent - a.spent)) {
      const costs = this.#costsLike(spender)
      const whole = expectWhole(spender.spent, costs)
      this.#needs.set(spender.id, whole - spender.spent)
      if (spender.spent > 0) costs.push(whole)
    }
    this.need = total([
      ...this.#needs.values(),
      ...unbegun.map((some) => some.n * mean(this.#costsLike(some))),
    ])
    this.#running = begun.filter(({ isRunning }) => isRunning)
    this.#promised = total(this.#running.map((spender) => this.#promiseTo(spender)))
  }

  /** Whether any child that runs is expected to spend something. */
  get isAtWork(): boolean {
    return this.#promised > 0
  }

  /** What a child will probably cost from here to its end. It is 0 while nothing is known. */
  needOf(spender: Spender): number {
    return this.#needs.get(spender.id) ?? mean(this.#costsLike(spender))
  }

  /** The running children that must make way. The first in line never has to, since all this is a guess. */
  listUnfunded(): Spender[] {
    const inLine = this.#running.toSorted(
      (a, b) => b.priority - a.priority || Number(b.isAwaited) - Number(a.isAwaited) || b.spent - a.spent,
    )
    const unfunded: Spender[] = []
    let { left } = this
    for (const [n, spender] of inLine.entries()) {
      const need = this.#promiseTo(spender)
      if (n > 0 && need > Math.max(0, left)) unfunded.push(spender)
      else left -= need
    }
    return unfunded
  }

  /** Whether a child can start, and leave enough for those that run. */
  covers(spender: Spender): boolean {
    const need = this.#promiseTo(spender)
    return need === 0 || MARGIN * (this.#promised + need) <= this.left
  }

  start(spender: Spender): void {
    this.#promised += this.#promiseTo(spender)
    this.#running.push(spender)
  }

  #promiseTo(spender: Spender): number {
    return (this.need > this.left ? CAUTION : 1) * this.needOf(spender)
  }

  #costsLike({ kind, accountId }: Pick<Spender, 'kind' | 'accountId'>): number[] {
    const costs = this.#costs.get(accountId + kind) ?? costsLike(this.#past, kind, accountId)
    this.#costs.set(accountId + kind, costs)
    return costs
  }
}
