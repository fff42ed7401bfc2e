import type { ReportFacts } from '../../db/stats/read-report.ts'
import { hasArrived, isOnItsWay } from '../../shared/contracts/landing.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import type { ReportItem } from '../../shared/contracts/report.ts'
import { clip } from '../../shared/text/text.ts'

type Row = ReportFacts['rows'][number]

/** How a report's children stand to one another: which has replaced which, and what each builds on. */
export function traceWork({ rows, links }: ReportFacts) {
  const byId = new Map(rows.map((row) => [row.child.id, row]))
  const heirs = new Map(rows.map((row) => [row.child.continues, row]))
  const bases = new Map<string, string[]>()
  for (const { childId, baseId } of links) bases.set(childId, [...(bases.get(childId) ?? []), baseId])

  function listLater({ child }: Row): Row[] {
    const heir = heirs.get(child.id)
    return heir ? [heir, ...listLater(heir)] : []
  }
  const latestOf = (row: Row): Row =>
    listLater(row).findLast(({ child }) => child.state === 'completed') ?? row
  const wasSentBack = (row: Row) =>
    row.child.state === 'completed' && heirs.get(row.child.id)?.origin === 'retry'

  /** One with no branch stands for what it builds on in turn. */
  const listBases = ({ child }: Row): Row[] =>
    (bases.get(child.id) ?? [])
      .flatMap((id) => byId.get(id) ?? [])
      .map(latestOf)
      .flatMap((base) => (base.child.result?.branch ? base : listBases(base)))

  return {
    /** A retry replaces what failed at once. Completed work comes back if its retry does not complete. */
    isReplaced(row: Row): boolean {
      const later = listLater(row)
      if (row.child.state !== 'completed' || row.publication?.state === 'failed') return later.length > 0
      return later.some(
        ({ child, origin }) => child.state === 'completed' || (origin === 'retry' && !isFinal(child.state)),
      )
    },

    describe(row: Row): Pick<ReportItem, 'buildsOn' | 'caution'> {
      const below = listBases(row).filter(
        ({ landing, pullState }) =>
          pullState !== 'merged' && !(landing && (hasArrived(landing.state) || isOnItsWay(landing.state))),
      )
      const stuck = below.find((base) => base.landing?.state === 'discarded' || wasSentBack(base))
      const why = stuck?.landing?.state === 'discarded' ? 'discarded' : 'sent back'
      return {
        buildsOn: below.map(({ child }) => child.id),
        caution: wasSentBack(row)
          ? 'It was sent back, and its retry did not complete.'
          : stuck
            ? `It builds on "${clip(stuck.child.title, 80)}", which was ${why}.`
            : null,
      }
    },
  }
}
