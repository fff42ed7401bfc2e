import type { AdmissionSnapshot } from '../../db/admission/load-snapshot.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { isFinal } from '../../shared/lifecycle.ts'

/** The children that can never start because a dependency, however far back, ended without completing. */
export function findDoomed(edges: AdmissionSnapshot['unmet']): Map<string, Failure> {
  const unmet = edges.filter(({ isNeeded }) => isNeeded)
  const edgesTo = new Map(unmet.map(({ id }): [string, typeof unmet] => [id, []]))
  for (const edge of unmet) edgesTo.get(edge.id)?.push(edge)

  const doomed = new Map<string, Failure>()
  const broken = unmet.filter(({ state }) => isFinal(state))
  // The list grows as it is walked.
  for (const { childId, taskId, state } of broken) {
    if (doomed.has(childId)) continue
    const message = `It depends on "${taskId}", which ${state === 'cancelled' ? 'was cancelled' : 'failed'}.`
    doomed.set(childId, { code: 'dependency_failed', message })
    broken.push(...(edgesTo.get(childId) ?? []))
  }
  return doomed
}
