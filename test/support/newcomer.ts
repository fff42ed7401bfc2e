import { mkdtemp, readFile, realpath, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { parse } from 'yaml'
import { removeFolder } from '../../host/sandbox/folders.ts'
import { apiAt, TOKEN } from './api.ts'
import { seedCluster } from './empty-cluster.ts'
import { oxfleet } from './processes.ts'
import { hasSandbox } from './project.ts'
import { PROVIDER_KEY, startStandIn } from './providers/stand-in.ts'
import { makeRepository } from './repository.ts'

/** A repository with no config yet, and the keys and addresses of these providers' stand-ins. It lasts for one test. */
export async function startNewcomer(kinds, files) {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'oxfleet test-')))
  const repo = makeRepository(join(folder, 'repo'), files)
  const standIns = await Promise.all(kinds.map((kind) => startStandIn(kind)))
  const env = { OXFLEET_TOKEN: TOKEN }
  for (const [n, kind] of kinds.entries()) {
    env[`${kind.toUpperCase()}_API_KEY`] = PROVIDER_KEY
    env[`${kind.toUpperCase()}_BASE_URL`] = standIns[n].baseUrl
  }
  const started = []
  const start = (args, input) => started[started.push(oxfleet(args, { cwd: repo.path, env, input })) - 1]
  onTestFinished(async () => {
    for (const running of started) await running.stop()
    await Promise.all(standIns.map(({ stop }) => stop()))
    await removeFolder(folder)
  })
  const path = join(repo.path, 'oxfleet.yaml')
  const readConfig = async () => parse(await readFile(path, 'utf8'))
  return {
    ...{ repo, env, standIns, readConfig },
    cli: (args, input) => start(args, input).ended,
    /** Changes the config, and does without the sandbox where there is none. */
    async edit(change = (config) => config) {
      const config = change(await readConfig().catch(() => ({})))
      await writeFile(path, JSON.stringify({ ...config, ...(!hasSandbox && { sandbox: 'none' }) }))
    },
    async up() {
      seedCluster(join(repo.path, '.oxfleet'))
      const [, url] = await start(['up', '--port', '0']).printed(/is up at (\S+)/)
      return apiAt(url, repo.path)
    },
  }
}
