import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '../../client/client.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { findAdvert, findToken } from '../input/data-folder.ts'
import { type CommonFlags, loadPlace, loadSettings, type Place, type Settings } from '../input/settings.ts'
import { onInterrupt } from '../output/terminal.ts'
import { withTeardown } from './teardown.ts'

/** The server that OXFLEET_URL names, or else the one that runs on this data folder. */
export async function findServer(settings: Place): Promise<Client | undefined> {
  const url = settings.env.OXFLEET_URL || (await findAdvert(settings.dataDir))?.url
  if (!url) return undefined
  const token = findToken(settings)
  if (!token) {
    throw new OxfleetError('token_missing', `Set OXFLEET_TOKEN to your token for the server at ${url}.`)
  }
  return new Client(url, token)
}

export interface Connection {
  client: Client
  /** False when no server runs, and what is stored was opened just for this command. Nothing then makes progress. */
  isLive: boolean
  signal: AbortSignal
}

export const NOT_LIVE =
  'No server is running, so nothing unfinished makes progress. "oxfleet up" goes on with it.'

/** What a command needs when no server runs. */
interface Needs {
  /** It makes sense though nothing has been stored yet. */
  mayBeFirst?: boolean
  /** It gives the forge role an order. */
  runsErrands?: boolean
}

export async function withServer<T>(
  { mayBeFirst, runsErrands, ...flags }: CommonFlags & Needs,
  use: (connection: Connection) => Promise<T>,
): Promise<T> {
  const place = loadPlace(flags)
  const signal = onInterrupt()
  const client = await findServer(place)
  if (client) return use({ client, isLive: true, signal })
  const settings = loadSettings(flags, place)
  if (!mayBeFirst) requireStoredData(settings)
  const { startViewer } = await import('./start-fleet.ts')
  return withTeardown(async (defer) =>
    use({ client: await startViewer(defer, settings, runsErrands), isLive: false, signal }),
  )
}

export const hasStoredData = ({ env, dataDir }: Settings): boolean =>
  Boolean(env.DATABASE_URL) || existsSync(join(dataDir, 'postgres'))

export function requireStoredData(settings: Settings): void {
  if (hasStoredData(settings)) return
  throw new OxfleetError(
    'no_data',
    `No server is running, and nothing has been stored in ${settings.dataDir}. Name another folder with --data, or a server with OXFLEET_URL.`,
  )
}
