import { residentName } from '../../shared/contracts/harnesses.ts'
import {
  type Assignment,
  type CheckpointManifest,
  MAX_BLOB_BYTES,
} from '../../shared/contracts/host-protocol.ts'
import { hasCode, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { inTurn } from '../../shared/runtime/turns.ts'
import { hideKey } from '../../shared/text/redact.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import type { ControlPlane } from '../control-plane/control-plane.ts'
import { captureFiles, type Files, type SetupEffect } from '../workspace/capture.ts'
import type { Start } from '../workspace/clone.ts'
import { leasePath } from '../workspace/fetch-source.ts'
import type { Slot } from '../workspace/slot.ts'
import { addLink, type Chain, mayGrow } from './chain.ts'
import type { Outbox } from './outbox.ts'
import { packConversation } from './stored-conversation.ts'

interface Parts extends Start {
  assignment: Assignment
  slot: Slot
  plane: ControlPlane
  outbox: Outbox
  /** Only losing the lease cuts a checkpoint short. Being asked to stop does not. */
  fence: AbortSignal
  setup: SetupEffect | undefined
}

export interface Moment {
  /** As JSON. */
  conversation(): Promise<Buffer | undefined>
  workedMs: number
  /** The harness's last words, once it has finished. Its uncommitted files are then committed. */
  summary?: string | undefined
  /** The harness has stopped for an answer or for sub-tasks. Its files are committed, for those to start from. */
  handsOver?: boolean
}

/**
 * Takes a lease's checkpoints, one at a time, each naming the one before as its parent. Each stores what has changed since that one. The last is
 * whole, since it is kept, and a chain would keep the files that the harness has deleted too.
 */
export class Checkpointer {
  readonly #parts: Parts
  readonly #inTurn = inTurn()
  #head: Assignment['checkpoint']
  /** What the head holds, once it is this lease's own. */
  #files: (Omit<Files, 'bundle'> & { chain: Chain }) | undefined
  #said: { text: Buffer; chain: Chain } | undefined

  constructor(parts: Parts) {
    this.#parts = parts
    this.#head = parts.assignment.checkpoint
  }

  get head(): Assignment['checkpoint'] {
    return this.#head
  }

  /** Resolves once the checkpoint is the computer's head, or at once when it would hold nothing new. */
  take(moment: Moment, isLast = false): Promise<void> {
    return this.#inTurn(async () => {
      const { assignment, slot, outbox, fence, start, conflicts, tookIn, setup } = this.#parts
      const { baseCommit: base, leaseId, attemptId, title } = assignment
      const { workedMs, handsOver } = moment
      const summary =
        moment.summary === undefined ? null : slot.redactor.hide(hideKey(moment.summary, assignment))
      const subject = clip(oneLine(title), 200) || 'Untitled task'
      const message = handsOver ? `${subject} (so far)` : summary === null ? undefined : subject
      const toContinue = <Part extends { chain: Chain }>(part: Part | undefined) =>
        part && !isLast && mayGrow(part.chain) ? part : undefined
      const request = {
        base,
        start,
        setup,
        leaseId,
        secrets: assignment.secrets.harness,
        known: isLast && this.#files?.chain.links !== 1 ? undefined : this.#files,
        since: toContinue(this.#files)?.snapshot,
        message,
      }
      // A harness that is paused could not bring its conversation up to date.
      const said = await moment.conversation()
      const changed = await slot.computer.whilePaused(() => captureFiles(slot, request, fence))

      const before = this.#head?.manifest
      const isSaid = !said || (this.#said?.text.equals(said) && (!isLast || this.#said.chain.links === 1))
      if (!changed && isSaid && !handsOver && summary === before?.summary) return
      const [files, told] = await Promise.all([
        changed ? this.#uploadFiles(changed) : this.#files,
        isSaid ? this.#said : this.#uploadConversation(said, toContinue(this.#said)),
      ])
      if (!files) return
      const { head, snapshot, submodulePatch, isRedacted, wasRebasing } = files
      const manifest: CheckpointManifest = {
        start: files.start,
        conflicts,
        tookIn,
        handover: handsOver ? leaseId : undefined,
        head,
        snapshot,
        bundle: files.chain.digest,
        submodulePatch,
        isRedacted,
        wasRebasing,
        conversation: told?.chain.digest ?? before?.conversation ?? null,
        harness: said
          ? residentName.options.find((name) => name === assignment.harness.kind)
          : before?.harness,
        attemptId,
        workedMs,
        summary,
      }
      await outbox.send({ kind: 'checkpoint', parent: this.#head?.digest ?? null, manifest })
      this.#head = { digest: digestOfJson(manifest), manifest }
      this.#files = files
      this.#said = told
    })
  }

  /** The same for a lease's last checkpoint, without which its work would be lost. */
  store(moment: Moment): Promise<void> {
    return this.take(moment, true).catch((error) => {
      if (hasCode(error, 'interrupted')) throw error
      throw new OxfleetError('checkpoint_failed', `Its work could not be stored: ${messageOf(error)}`)
    })
  }

  async #uploadFiles({ bundle, ...files }: Files) {
    return { ...files, chain: await this.#upload(files.isChange ? this.#files?.chain : undefined, bundle) }
  }

  async #uploadConversation(text: Buffer, before: { text: Buffer; chain: Chain } | undefined) {
    return { text, chain: await this.#upload(before?.chain, await packConversation(text, before?.text)) }
  }

  async #upload(before: Chain | undefined, content: Buffer): Promise<Chain> {
    const { plane, assignment, fence } = this.#parts
    const { blob, chain } = addLink(before, content)
    if (blob.length > MAX_BLOB_BYTES)
      throw new OxfleetError('checkpoint_failed', `it is over the limit of ${MAX_BLOB_BYTES / 2 ** 20} MiB`)
    const path = `${leasePath(assignment)}/blobs/${chain.digest}`
    await plane.call(path, { method: 'PUT', body: blob, signal: fence })
    return chain
  }
}
