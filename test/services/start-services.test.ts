import { readdir, readFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { startServices } from '../../cli/services/start-services.ts'
import {
  askRedis,
  optionsFor,
  query,
  scratchFolder,
  startHolder,
  stoppedAfterTest,
  writeScript,
} from './scratch.ts'

async function expectUp(urls: { databaseUrl: string; redisUrl: string }) {
  expect(await query(urls.databaseUrl, 'select 1 as one')).toEqual([{ one: 1 }])
  expect(await askRedis(urls.redisUrl, 'ping')).toBe('PONG')
}

async function recordedPids(dataDir: string, servers = ['postgres', 'redis']): Promise<number[]> {
  const records = await Promise.all(
    servers.map((name) => readFile(join(dataDir, name, 'server.json'), 'utf8')),
  )
  return records.map((record) => Number(JSON.parse(record).pid))
}

function expectGone(pids: readonly number[]) {
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow(/ESRCH/)
}

describe('startServices', () => {
  it('starts nothing when both URLs are set', async () => {
    const folder = await scratchFolder()
    const env = { DATABASE_URL: 'postgres://db.invalid/fleet', REDIS_URL: 'redis://cache.invalid' }
    const services = await startServices(optionsFor(folder, env))
    await services.stop()
    expect(services).toMatchObject({ databaseUrl: env.DATABASE_URL, redisUrl: env.REDIS_URL })
    expect(await readdir(folder)).toEqual([])
  })

  it('starts only the server that has no URL', async () => {
    const folder = await scratchFolder()
    await stoppedAfterTest(startServices(optionsFor(folder, { DATABASE_URL: 'postgres://db.invalid/fleet' })))
    expect(await readdir(folder)).toEqual(['redis'])
  })

  it("keeps the servers out of a terminal's Ctrl-C until the orderly stop", async () => {
    const folder = await scratchFolder()
    const holder = await startHolder(folder, 'services')
    process.kill(-holder.pid, 'SIGINT')
    expect(await holder.nextLine()).toBe('interrupted')
    await expectUp(holder)

    holder.finish()
    await holder.exited
    expectGone(await recordedPids(folder))
  })

  it('replaces the servers that a kill -9 left, at the same URLs and with the same rows', async () => {
    const folder = await scratchFolder()
    const holder = await startHolder(folder, 'services')
    await query(holder.databaseUrl, 'create table kept as select 7 as seven')
    process.kill(holder.pid, 'SIGKILL')
    await holder.exited

    const services = await stoppedAfterTest(startServices(optionsFor(folder)))
    expect(services).toMatchObject({ databaseUrl: holder.databaseUrl, redisUrl: holder.redisUrl })
    await expectUp(services)
    expect(await query(services.databaseUrl, 'select * from kept')).toEqual([{ seven: 7 }])
    await services.stop()
    expectGone(await recordedPids(folder))
  })

  it("stops Postgres and shows the end of Redis's log when Redis fails", async () => {
    const folder = await scratchFolder()
    await writeScript(join(folder, 'bin/redis-server'), 'echo "Out of memory"; exit 1')
    const PATH = [join(folder, 'bin'), process.env.PATH].join(delimiter)

    await expect(startServices(optionsFor(folder, { PATH }))).rejects.toMatchObject({
      code: 'service_failed',
      message: expect.stringMatching(/^Redis did not start.*\nOut of memory$/),
    })
    expectGone(await recordedPids(folder, ['postgres']))
  })
})
