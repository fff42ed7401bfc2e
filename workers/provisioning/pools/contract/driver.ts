import { machineName } from '../../../../db/cloud/machines.ts'
import type { MachineRow } from '../../../../db/schema/index.ts'
import type { Need, Reading } from '../../../../shared/cloud/quota.ts'
import type { Failure, SandboxMode } from '../../../../shared/contracts/receipts.ts'
import type { CloudError } from './cloud-error.ts'

/** What a machine has to know of the installation that makes it. */
export interface Installation {
  id: string
  publicUrl: string
  sandbox: SandboxMode
}

export type MachineRef = Pick<MachineRow, 'id' | 'name' | 'zone'>

/** A step that is under way. `patch` is stored, and the next call gets the machine with it. */
export interface UnderWay {
  state: 'under-way'
  patch: Partial<Pick<MachineRow, 'operation' | 'zone' | 'requestId' | 'error'>>
  againMs: number
}

export type Creation =
  | UnderWay
  | { state: 'made'; madeAt?: Date | undefined }
  /** For certain, and nothing of it is left. */
  | { state: 'failed'; error: CloudError }

export interface Sighting {
  /** Whether it costs money now. */
  isBilled: boolean
  /** Why it will never work, or not again. */
  end?: Failure | undefined
  /** Why it cannot start yet. That may pass by itself. */
  stall?: Failure | undefined
  /** Of a join token that it has drawn itself. */
  joinDigest?: string | undefined
}

/**
 * One pool's way to its cloud. Draining, payment and reconciliation are the same for all, and lie in `machines/`.
 * A call may be cut off at any point and made again. Each throws a `CloudError` when it could not find out.
 */
export interface PoolDriver {
  /** What one more machine would take of a region's quotas, and how those stand. */
  capacity(region: string): Promise<{ needs: Need[]; readings: Reading[] }>
  /** Takes a step towards the machine. However often it is called, there is at most one. */
  create(machine: MachineRow): Promise<Creation>
  inspect(machine: MachineRef & Pick<MachineRow, 'hostId' | 'joinDigest'>): Promise<Sighting>
  /** Takes a step towards its end, and gives nothing once it is gone. Whatever else has its name is left alone. */
  destroy(machine: MachineRef & Pick<MachineRow, 'operation'>): Promise<UnderWay | undefined>
  /** This installation's machines in a zone, whether or not they have a record. */
  list(zone: string): Promise<(MachineRef & { isAlive: boolean })[]>
  /** For `oxfleet doctor`, by title. Each says what is fine, or throws what is not. */
  checks: Record<string, (signal: AbortSignal) => Promise<string>>
}

export const INSTALLATION_LABEL = 'oxfleet-installation'
const MACHINE_LABEL = 'oxfleet-machine'

export const labelsOf = (installation: Installation, id: string) => ({
  [INSTALLATION_LABEL]: installation.id,
  [MACHINE_LABEL]: id,
})

/** The id of the machine that a VM or a Pod is, if it is ours. A copy has our labels, but not the name that goes with them. */
export function identify(
  installation: Installation,
  { name, labels = {} }: { name?: string | undefined; labels?: Record<string, string> | undefined } = {},
): string | undefined {
  const id = labels[MACHINE_LABEL]
  return id && labels[INSTALLATION_LABEL] === installation.id && name === machineName(id) ? id : undefined
}
