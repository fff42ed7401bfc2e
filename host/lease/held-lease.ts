import { setMaxListeners } from 'node:events'
import { join } from 'node:path'
import type { Assignment, Outcome, PollRequest } from '../../shared/contracts/host-protocol.ts'
import { traitsOf } from '../../shared/errors/codes.ts'
import { codeOf, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { type Log, warnOf } from '../../shared/runtime/log.ts'
import type { ControlPlane } from '../control-plane/control-plane.ts'
import type { Relay } from '../control-plane/relay.ts'
import { Inbox } from '../harnesses/contract/harness.ts'
import type { Harnesses } from '../harnesses/harnesses.ts'
import type { Sandboxes } from '../workspace/open-sandboxes.ts'
import type { Prepared } from '../workspace/prepared.ts'
import { Slot } from '../workspace/slot.ts'
import { Outbox } from './outbox.ts'
import { workLease } from './work-lease.ts'

export interface HostParts {
  name: string
  folder: string
  plane: ControlPlane
  relay: Relay
  harnesses: Harnesses
  prepared: Prepared
  sandboxes: Sandboxes
  log: Log
}

/** A lease from the moment that its host hears of it until its workspace is gone and its release is confirmed. */
export class HeldLease {
  readonly assignment: Assignment
  readonly inbox: Inbox
  state: PollRequest['held'][number]['state'] = 'working'
  /** Says whether the control plane knows that the lease has ended. It never rejects. */
  readonly ended: Promise<boolean>
  readonly #host: HostParts
  readonly #stop = new AbortController()
  readonly #fence = new AbortController()
  #slot: Slot | undefined

  /** It begins `after` any earlier lease of the same child on this host, whose folder it would share. */
  constructor(host: HostParts, assignment: Assignment, after: Promise<unknown>) {
    this.#host = host
    this.assignment = assignment
    this.inbox = new Inbox(assignment.messages)
    setMaxListeners(0, this.#stop.signal, this.#fence.signal)
    this.#fence.signal.addEventListener('abort', () => this.#stop.abort(this.#fence.signal.reason))
    this.ended = after
      .then(() => this.#run())
      .then(
        () => true,
        async (error) => {
          const isLost = codeOf(this.#fence.signal.reason) === 'stale_generation'
          if (!isLost) warnOf(host.log, 'a lease was abandoned')(error)
          this.#fence.abort(error)
          await this.#slot?.remove().catch(warnOf(host.log, 'a workspace could not be removed'))
          this.state = 'abandoned'
          return isLost
        },
      )
  }

  /** Stops the harness, stores its work, and releases the lease. */
  stop(): void {
    if (this.state === 'working') this.state = 'stopping'
    // A tool that is running may give this to the model as its result.
    this.#stop.abort(new OxfleetError('stopped', 'The work was interrupted.'))
  }

  /** Ends everything at once. The child goes on from its last checkpoint, under another lease. */
  drop(): void {
    this.#fence.abort(new OxfleetError('stale_generation', "The lease is no longer this host's."))
  }

  async #run(): Promise<void> {
    const { assignment } = this
    const outbox = new Outbox(this.#host.plane, assignment, this.#fence)
    const outcome = await this.#work(outbox).catch((error) => this.#explain(error))
    await outbox.send({ kind: 'saving' }, { kind: 'finished', outcome })
    await this.#slot?.remove()
    await outbox.send({ kind: 'released' })
  }

  async #work(outbox: Outbox): Promise<Outcome> {
    const { assignment } = this
    const slot = new Slot(await this.#host.sandboxes.get(assignment.sandbox), assignment, {
      gatewayPort: Number(new URL(this.#host.relay.url).port),
      onRefused: (host) => outbox.reportRefused(host),
      onLost: (reason) => this.#stop.abort(reason),
    })
    this.#slot = slot
    const outcome = await workLease({
      ...this.#host,
      assignment,
      slot,
      outbox,
      inbox: this.inbox,
      stop: this.#stop,
      fence: this.#fence.signal,
    })
    if (slot.wasRemoved) throw new Error('The workspace is gone.')
    return outcome
  }

  async #explain(error: unknown): Promise<Outcome> {
    this.#fence.signal.throwIfAborted()
    const slot = this.#slot
    const message = messageOf(error)
    if (slot?.wasRemoved) {
      return { kind: 'interrupted', message: 'Its workspace was deleted while it was in use.' }
    }
    if (!(error instanceof OxfleetError) || error.code === 'interrupted') {
      return { kind: 'interrupted', message }
    }
    if (error.code === 'stopped') return { kind: 'stopped' }
    if (!traitsOf(error.code).keepsWorkspace || !slot) {
      return { kind: 'failed', error: { code: error.code, message } }
    }

    // A workspace is deleted only once its work is stored.
    const kept = join(this.#host.folder, 'kept', this.assignment.leaseId)
    const files = (await slot.keep(kept)) ? 'Its files' : 'The files that it changed'
    return {
      kind: 'failed',
      error: {
        code: error.code,
        message: `${message}\n${files} are kept in ${kept} on ${this.#host.name}.`,
      },
    }
  }
}
