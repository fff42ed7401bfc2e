import { describeActs } from '../../shared/contracts/acts.ts'
import type { StreamEvent } from '../../shared/contracts/events.ts'
import { describeEvidence } from '../../shared/lifecycle/summarize.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { nameOf } from '../output/describe.ts'
import { print } from '../output/terminal.ts'
import { findReceipt } from './find-receipt.ts'

export const logs = (id: string, flags: CommonFlags & { follow?: boolean }) =>
  withServer(flags, async ({ client, isLive, signal }) => {
    const { dispatch, child } = await findReceipt(client, id)
    const path = child ? `/chat/children/${child.id}` : `/chat/dispatches/${dispatch.id}`
    const lines = new Lines()
    const show = flags.json
      ? (event: StreamEvent) => process.stdout.write(`${JSON.stringify(event)}\n`)
      : lines.add
    await client.events(`${path}/events?follow=${Boolean(flags.follow && isLive)}`, show, signal)
    lines.flush()
    return 0
  })

/** Prints whole lines, each under its task's name, however the children's output is interleaved. */
class Lines {
  readonly #names = new Map<string | null, string>()
  readonly #open = new Map<string | null, { event: StreamEvent; text: string }>()

  add = (event: StreamEvent): void => {
    const { childId } = event
    if (event.type === 'child.created') this.#names.set(childId, nameOf(event.data.taskId))
    const text = describe(event)
    if (text === undefined) return
    if (this.#open.get(childId)?.event.type !== event.type) this.#close(childId)
    const lines = ((this.#open.get(childId)?.text ?? '') + text).split('\n')
    this.#open.set(childId, { event, text: lines.pop() ?? '' })
    for (const line of lines) this.#print(event, line)
  }

  flush(): void {
    for (const childId of this.#open.keys()) this.#close(childId)
  }

  #close(childId: string | null): void {
    const open = this.#open.get(childId)
    if (open?.text) this.#print(open.event, open.text)
    this.#open.delete(childId)
  }

  #print({ at, childId }: StreamEvent, line: string): void {
    print(`${at.slice(11, 19)} ${this.#names.get(childId) ?? 'dispatch'} | ${line}`)
  }
}

function describe(event: StreamEvent): string | undefined {
  switch (event.type) {
    case 'harness.text':
    case 'harness.terminal':
      return event.data.text
    case 'harness.tool': {
      const { tool, title, status, output, exitCode } = event.data
      if (status === 'completed') return exitCode ? `> exit code ${exitCode}\n` : undefined
      return status === 'running'
        ? `> ${tool} ${oneLine(title)}\n`
        : `> ${tool} failed: ${clip(oneLine(output ?? ''), 300)}\n`
    }
    case 'harness.plan':
      return event.data.steps.map(({ status, content }) => `[${status}] ${oneLine(content)}\n`).join('')
    case 'child.steered':
      return `-- message from the user: ${event.data.content}\n`
    case 'act.noted':
      return `-- ${describeActs([event.data])}\n`
    case 'evidence.judged':
      return `-- the result ${describeEvidence(event.data)}\n`
    case 'host.notice':
      return `-- ${event.data.text}\n`
    case 'dispatch.changed':
      return `-- ${Object.entries(event.data)
        .map(([key, value]) => (key === 'state' ? value : `${key} ${value}`))
        .join(', ')}\n`
    case 'child.changed': {
      const { state, blockedBy, error, publication, checkpoint } = event.data
      const why = (error ?? blockedBy ?? publication?.error)?.message
      const what =
        state ?? (publication ? `publication ${publication.state}` : checkpoint && 'checkpoint stored')
      return what ? `-- ${what}${why ? `: ${why}` : ''}\n` : undefined
    }
    case 'lease.changed':
      return event.data.stopReason === 'host_lost' ? '-- its host was lost\n' : undefined
    default:
      return undefined
  }
}
