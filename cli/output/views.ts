import { styleText } from 'node:util'
import { createLogUpdate } from 'log-update'
import type { ChildFacts } from '../../shared/contracts/events.ts'
import type { LaneView } from '../../shared/contracts/lanes.ts'
import { describePhase, PHASES, type State, stateOf } from '../../shared/contracts/phases.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { detailOf, nameOf } from './describe.ts'
import { plain } from './terminal.ts'

const PHASE_WIDTH = Math.max(...PHASES.map((phase) => describePhase(phase).length))

export interface Row extends ChildFacts {
  taskId: string
  /** The tool that its harness last started. */
  activity: string
}

export interface View {
  changed(row: Row, change: Partial<ChildFacts>): void
  /** Words that stay on the screen. */
  say(text: string): void
  lanes(lanes: readonly LaneView[]): void
  /** Why the backlog takes no issue just now. */
  backlog(message: string | undefined): void
  draw(rows: readonly Row[], footer: string): void
  close(): void
}

/** One line for each change that a reader of a log would care about. */
export function lineView(out: NodeJS.WriteStream): View {
  const lanesOut = new Set<string>()
  let backlogSaid: string | undefined
  return {
    say: (text) => void out.write(`${plain(text)}\n`),
    backlog(message) {
      if (message && message !== backlogSaid)
        out.write(`${'backlog'.padEnd(PHASE_WIDTH)} ${plain(oneLine(message))}\n`)
      backlogSaid = message
    },
    lanes(lanes) {
      for (const { name, state, problems } of lanes) {
        const isOut = state === 'out' || state === 'probing'
        if (isOut && !lanesOut.has(name)) {
          out.write(`${'lane out'.padEnd(PHASE_WIDTH)} ${plain(problems[0]?.message ?? name)}\n`)
        }
        if (isOut) lanesOut.add(name)
        else if (lanesOut.delete(name)) out.write(`${'lane back'.padEnd(PHASE_WIDTH)} ${name}\n`)
      }
    },
    changed(row, { state, phase, publication }) {
      const isNews = state
        ? phase !== state ||
          ['running', 'quota-blocked', 'failed', 'cancelled'].includes(state) ||
          (state === 'completed' && !row.result?.branch)
        : publication && (publication.state !== 'pending' || publication.error)
      if (isNews) {
        out.write(
          `${plain(`${describePhase(row.phase).padEnd(PHASE_WIDTH)} ${nameOf(row.taskId)}  ${clip(detailOf(row), 200)}`).trimEnd()}\n`,
        )
      }
    },
    draw() {},
    close() {},
  }
}

/** The order in which rows are kept on a small screen, and each state's colour. */
const LOOKS: Record<State, [number, Parameters<typeof styleText>[0]]> = {
  running: [0, 'cyan'],
  checkpointing: [0, 'cyan'],
  provisioning: [0, 'blue'],
  admitted: [0, 'blue'],
  failed: [1, 'red'],
  'quota-blocked': [2, 'yellow'],
  queued: [3, 'gray'],
  completed: [4, 'green'],
  cancelled: [4, 'gray'],
}

/** A table that is redrawn in place. */
export function liveView(out: NodeJS.WriteStream): View {
  const update = createLogUpdate(out, { showCursor: true })
  const paint = (state: State, text: string) =>
    out.hasColors() ? styleText(LOOKS[state][1], text, { validateStream: false }) : text
  let laneLine = ''
  let backlogLine = ''
  return {
    say: (text) => update.persist(plain(text)),
    backlog(message = '') {
      backlogLine = plain(oneLine(message))
    },
    lanes(lanes) {
      const each = lanes.map(({ name, state, lastMinute, waiting }) =>
        [`${name} ${state}`, `${lastMinute.requests}/min`, waiting > 0 && `${waiting} waiting`]
          .filter(Boolean)
          .join(', '),
      )
      laneLine = each.join(' · ')
    },
    changed() {},
    draw(rows, footer) {
      const [height, columns] = [Math.max(1, (out.rows || 24) - 6), out.columns || 80]
      const shown = new Set(rows.toSorted((a, b) => LOOKS[a.state][0] - LOOKS[b.state][0]).slice(0, height))
      const width = Math.max(0, ...[...shown].map(({ taskId }) => nameOf(taskId).length))
      const lines = rows
        .filter((row) => shown.has(row))
        .map((row) => {
          const detail = row.state === 'running' ? oneLine(row.activity) : detailOf(row)
          const rest = clip(
            plain(`${nameOf(row.taskId).padEnd(width)}  ${detail}`),
            Math.max(10, columns - PHASE_WIDTH - 2),
          )
          return `${paint(row.state, describePhase(row.phase).padEnd(PHASE_WIDTH))} ${rest}`
        })
      const counts = PHASES.flatMap((phase) => {
        const n = rows.filter((row) => row.phase === phase).length
        return n > 0 ? [paint(stateOf(phase), `${n} ${describePhase(phase)}`)] : []
      })
      const hidden = rows.length > height ? `and ${rows.length - height} more` : ''
      update(
        [
          ...lines,
          [hidden, backlogLine].filter(Boolean).join(' · '),
          laneLine,
          [...counts, footer].filter(Boolean).join(' · '),
        ].join('\n'),
      )
    },
    close: () => update.done(),
  }
}
