import { randomBytes } from 'node:crypto'
import {
  appendFileSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { parseJson } from '../../shared/contracts/parse.ts'
import { codeOf, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { isRunning, startMarkOf } from '../services/process-identity.ts'
import type { Place, Settings } from './settings.ts'

const OWN_ENTRIES =
  'token server.json oxfleet.log oxfleet.log.1 lock postgres redis mirrors hosts sample'.split(' ')

/** Makes the folder, private and ignored by git. Where it has other things in it, only ours are ignored. */
export function makeDataFolder(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    const present = readdirSync(dataDir)
    const ignored = present.length === 0 ? ['*'] : OWN_ENTRIES.map((name) => `/${name}`)
    const path = join(dataDir, '.gitignore')
    const known = readIfThere(path)?.split('\n') ?? []
    const missing = known.includes('*') ? [] : ignored.filter((line) => !known.includes(line))
    if (missing.length > 0) appendFileSync(path, `\n${missing.join('\n')}\n`)
  } catch (error) {
    throw new OxfleetError('bad_data_folder', `${dataDir} cannot be the data folder: ${messageOf(error)}`)
  }
}

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim()
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined
    throw new OxfleetError('unreadable_file', messageOf(error))
  }
}

export const findToken = ({ env, dataDir }: Place): string | undefined =>
  env.OXFLEET_TOKEN?.trim() || readIfThere(join(dataDir, 'token'))

export function findOrMakeToken(settings: Settings): string {
  const found = findToken(settings)
  if (found) return found
  const path = join(settings.dataDir, 'token')
  const draft = `${path}.${process.pid}`
  writeFileSync(draft, `oxf_${randomBytes(24).toString('hex')}\n`, { mode: 0o600 })
  try {
    // Unlike a rename, a link never replaces the token of an API instance that started a moment earlier.
    linkSync(draft, path)
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  } finally {
    rmSync(draft)
  }
  return readFileSync(path, 'utf8').trim()
}

const advert = z.object({ url: z.string(), pid: z.int(), startMark: z.string() })

/** Tells other commands on this data folder where the API is. Returns the function that takes it back. */
export async function advertiseServer(dataDir: string, url: string): Promise<() => void> {
  const path = join(dataDir, 'server.json')
  const text = JSON.stringify({ url, pid: process.pid, startMark: await startMarkOf(process.pid) })
  writeFileSync(path, text)
  return () => {
    if (readIfThere(path) === text) rmSync(path)
  }
}

export async function findAdvert(dataDir: string) {
  const { data } = advert.safeParse(parseJson(readIfThere(join(dataDir, 'server.json')) ?? ''))
  return data && (await isRunning(data)) ? data : undefined
}
