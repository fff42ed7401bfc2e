import { findProfile } from '../config/profiles.ts'
import type { Config } from '../config/schema.ts'
import type { Blocker } from '../contracts/receipts.ts'
import { findMissingSetting } from '../planning/check-tasks.ts'
import { type Choice, overflowFrom, selectProfile } from '../planning/select-profile.ts'
import { shortOf, Tally } from './lease-capacity.ts'
import type { AdmissionSnapshot, WaitingChild } from './snapshot.ts'

/** Gives children their profiles, and counts the profiles' leases as one pass of admission hands more out. */
export class ProfileCapacity {
  readonly #config: Config
  readonly #history: AdmissionSnapshot['history']
  readonly #used = new Tally()
  /** Children with the same needs get the same answer until a lease is taken. */
  readonly #choices = new Map<string, Choice>()

  constructor({ leases, history }: AdmissionSnapshot, config: Config) {
    this.#config = config
    this.#history = history
    for (const { profile, forPeers, mode } of leases)
      if (!forPeers && mode === 'work') this.#used.add(profile)
  }

  /** The profile under which the child could start now, or why there is none. */
  find(child: WaitingChild): Choice | Blocker {
    const choice = this.#choose(child)
    const full = this.#findFull(choice.profile)
    const hasRoom = (profile: string) => !this.#findFull(profile) && this.#canWork(profile, child)
    return full ? (overflowFrom(choice, child.profileRequest?.overflow ?? 'queue', hasRoom) ?? full) : choice
  }

  take(profile: string): void {
    this.#used.add(profile)
    this.#choices.clear()
  }

  #choose(child: WaitingChild): Choice {
    const { profileRequest, profile, lanes } = child
    if (!profileRequest?.needs) {
      return {
        profile,
        decisions: profileRequest
          ? [{ rule: 'profile', reason: `It was given the profile ${profile} by name.` }]
          : [],
      }
    }
    const key = JSON.stringify([profileRequest.needs, lanes])
    const choice = this.#choices.get(key) ?? selectProfile(profileRequest.needs, this.#listCandidates(child))
    this.#choices.set(key, choice)
    return choice
  }

  #listCandidates(child: WaitingChild) {
    const { profiles, budgets } = this.#config
    return profiles
      .filter(({ name }) => this.#canWork(name, child))
      .map((profile) => ({
        ...profile,
        free: 1 - this.#used.of(profile.name) / (profile.concurrency ?? budgets.fleetConcurrency),
        history: this.#history.get(profile.name),
      }))
  }

  #canWork(profile: string, { lanes }: WaitingChild): boolean {
    return !findMissingSetting({ profile, lanes }, this.#config)
  }

  #findFull(name: string): Blocker | undefined {
    const limit = findProfile(this.#config, name)?.concurrency ?? Number.POSITIVE_INFINITY
    return shortOf('profile_concurrency', `leases of the profile ${name}`, name, limit, this.#used.of(name))
  }
}
