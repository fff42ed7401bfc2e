import type { Binding, Evidence } from '../contracts/evidence.ts'
import type { Outcome } from '../contracts/host-protocol.ts'
import type { Packet } from '../contracts/packet.ts'
import type { Failure } from '../contracts/receipts.ts'
import { Scopes } from '../contracts/scopes.ts'
import { traitsOf } from '../errors/codes.ts'
import { digestOfJson } from '../runtime/digest.ts'
import { clip, oneLine } from '../text/text.ts'

const PATHS_NAMED = 50
/** A host cannot see what its harness does outside the clone, so it declares all that the packet allows. */
export const bindingOf = (packet: Packet): Binding => ({
  packetDigest: digestOfJson(packet),
  workspace: packet.evidenceBoundary.workspace,
  effects: packet.authority.effects,
})

export function checkBinding(
  packet: Packet,
  given: Binding | undefined,
  changesFiles: boolean,
): Failure | undefined {
  const { packetDigest, workspace, effects } = bindingOf(packet)
  const mismatch = (message: string): Failure => ({ code: 'evidence_mismatch', message })
  if (given?.packetDigest !== packetDigest)
    return mismatch("The result answers another packet than its lease's.")
  if (given.workspace !== workspace)
    return mismatch("The result was made in another workspace than its lease's.")
  const excess = given.effects.find((effect) => !effects.includes(effect))
  if (excess) return mismatch(`The result declares the effect ${excess}, which its packet does not allow.`)
  const isUndeclared =
    changesFiles && effects.includes('write_repository') && !given.effects.includes('write_repository')
  return isUndeclared
    ? mismatch('The result changes files, but does not declare the effect write_repository.')
    : undefined
}

/** Those of `paths` that lie outside the packet's scope. A merge's `conflicts` must be resolved wherever they are. */
export function listOutside(
  { write, allows }: Packet['scope'],
  paths: readonly string[],
  conflicts: readonly string[] = [],
): string[] {
  const bounds = [...(write.length > 0 ? [write] : []), ...(allows ? [allows] : [])].map(
    (scopes) => new Scopes(scopes),
  )
  return paths.filter((path) => !conflicts.includes(path) && !bounds.every((bound) => bound.has(path)))
}

export function describeOutside(paths: readonly string[], start: string): Failure {
  const named = paths.slice(0, PATHS_NAMED).map((path) => `- ${clip(oneLine(path), 300)}`)
  if (paths.length > PATHS_NAMED) named.push(`- and ${paths.length - PATHS_NAMED} more`)
  const advice = `Make each as it is in the commit ${start}, or delete it if that does not have it`
  return {
    code: 'out_of_scope',
    message: `It changed paths outside its write scopes. ${advice}:\n${named.join('\n')}`,
  }
}

/** What a lease's end amounts to, given the error that the checks found in it. */
export function statusOf(outcome: Outcome | null, error: Failure | undefined): Evidence['status'] {
  if (outcome?.kind !== 'worked') return 'missing'
  if (!error) return 'aligned'
  return traitsOf(error.code).isDrift ? 'drifted' : 'rejected'
}

export const artifactOf = (attemptId: string): string => `art_${attemptId.replaceAll('-', '')}`
