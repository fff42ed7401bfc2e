import { copyFile, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import postgres from 'postgres'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { startPostgres } from '../../cli/services/postgres.ts'
import { findProgram } from '../../cli/services/programs.ts'
import { apiAt, sh, TOKEN } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { steadyPort } from '../support/cluster.ts'
import { composePath, readServices } from '../support/compose.ts'
import { oxfleet, startProcess } from '../support/processes.ts'
import { makeProject } from '../support/project.ts'
import { PROVIDER_KEY } from '../support/provider.ts'
import { until } from '../support/until.ts'

const SECRETS = { POSTGRES_PASSWORD: 'pg0123456789', REDIS_PASSWORD: 'redis0123456789', OXFLEET_TOKEN: TOKEN }
const WORKERS = ['admission', 'provisioning', 'monitoring', 'forge']

describe.skipIf(!composePath)('docker-compose.yml', () => {
  let project
  const started = []
  beforeAll(async () => {
    project = await makeProject({ config: { pools: [{ name: 'containers', kind: 'joined' }] } })
  })
  afterAll(async () => {
    for (const part of started.toReversed()) await part.stop()
    await project.close()
  })

  it.each(Object.keys(SECRETS))('has no default for %s', async (name) => {
    await expect(readServices(project.folder, { ...SECRETS, [name]: '' })).rejects.toThrow(name)
  })

  it('keeps hosts from the secrets and the databases, and lets every worker and host scale', async () => {
    const services = await readServices(project.folder, { ...SECRETS, OXFLEET_HOST_TOKEN: 'oxh_own' })
    expect(services.host.environment).toEqual({ OXFLEET_TOKEN: 'oxh_own' })
    const neighbours = Object.keys(services).filter((name) => 'hosts' in services[name].networks)
    expect([neighbours, Object.keys(services.host.networks)]).toEqual([['api', 'host'], ['hosts']])
    for (const name of [...WORKERS, 'host']) {
      const { ports, container_name, volumes = [] } = services[name]
      expect([ports, container_name, volumes.filter(({ read_only }) => !read_only)]).toEqual([
        undefined,
        undefined,
        [],
      ])
    }
  })

  it('has commands, variables and health checks that make a working fleet as separate processes', async () => {
    const variables = { ...SECRETS, TEST_PROVIDER_KEY: PROVIDER_KEY }
    const services = await readServices(project.folder, variables)
    const options = { dataDir: join(project.folder, 'servers'), env: process.env, notify() {} }
    await mkdir(options.dataDir, { mode: 0o700 })

    // What Postgres's image does with its variables.
    const database = await startPostgres(options)
    started.push(database)
    const { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB } = services.postgres.environment
    const sql = postgres(database.url, { max: 1 })
    await sql.unsafe(`alter role ${POSTGRES_USER} password '${POSTGRES_PASSWORD}'`)
    await sql.unsafe(`create database ${POSTGRES_DB}`)
    await sql.end()

    const [redisPort, apiPort] = [await steadyPort(), await steadyPort()]
    const redis = [(await findProgram('redis', options)).path, ...services.redis.command.slice(1)]
    started.push(
      startProcess([...redis, '--bind', '127.0.0.1', '--port', String(redisPort)], { cwd: options.dataDir }),
    )
    await started.at(-1).printed(/Ready to accept/)

    /** A container is a folder here, and the network's names and ports become loopback's. */
    async function start({ command, environment, volumes = [], healthcheck }) {
      const [cwd, healthPort] = [join(project.folder, `containers/${started.length}`), await steadyPort()]
      const moves = {
        'postgres:5432': new URL(database.url).host,
        'redis:6379': `127.0.0.1:${redisPort}`,
        'api:4141': `127.0.0.1:${apiPort}`,
        '0.0.0.0': '127.0.0.1',
        4141: apiPort,
        4142: healthPort,
      }
      const here = (text) =>
        text.replace(/postgres:5432|redis:6379|api:4141|0\.0\.0\.0|\b414[12]\b/g, (found) => moves[found])
      await mkdir(cwd, { recursive: true })
      for (const { source, target } of volumes) await copyFile(source, target.replace('/data', cwd))
      const env = Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, here(value)]))
      // A host has no config, and must not find the project's by looking upward.
      if (volumes.length === 0) await writeFile(join(cwd, 'oxfleet.yaml'), '')
      const running = oxfleet(command.map(here), { cwd, env })
      started.push(running)
      await running.printed(/is ready/)
      const [, file, ...rest] = healthcheck.test.map(here)
      return { ...running, isHealthy: async () => !(await execa(file, rest, { reject: false })).failed }
    }

    const server = await start(services.api)
    const api = apiAt(`http://127.0.0.1:${apiPort}`, project.repo.path)
    const workers = []
    for (const name of WORKERS) workers.push(await start(services[name]))
    const { token } = await api.post('/fleet/tokens', { name: 'compose' })
    const host = await start(
      (await readServices(project.folder, { ...variables, OXFLEET_HOST_TOKEN: token })).host,
    )
    for (const { isHealthy } of [server, ...workers, host]) await until(isHealthy)

    const { child } = await api.run({ tasks: [sh('work', `${askModel('hello')} > answer`)] })
    expect(project.repo.read(child, 'answer')).toContain('Hello there.')

    await database.stop()
    for (const { isHealthy } of [server, ...workers]) await until(async () => !(await isHealthy()))
    for (const part of [host, server, ...workers]) await part.stop('SIGKILL')
  })
})
