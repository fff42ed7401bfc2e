import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startPostgres } from '../../cli/services/postgres.ts'
import { optionsFor, query, scratchFolder, stoppedAfterTest } from './scratch.ts'

describe('Postgres', () => {
  it('is durable, on loopback only, and closed to a wrong password', async () => {
    const folder = await scratchFolder()
    const { url, pid } = await stoppedAfterTest(startPostgres(optionsFor(folder)))

    const names = [
      'listen_addresses',
      'unix_socket_directories',
      'fsync',
      'max_connections',
      'server_encoding',
    ]
    expect(await query(url, `select ${names.map((name) => `current_setting('${name}') ${name}`)}`)).toEqual([
      {
        listen_addresses: '127.0.0.1',
        unix_socket_directories: '',
        fsync: 'on',
        max_connections: '200',
        server_encoding: 'UTF8',
      },
    ])
    expect(await query(url, 'select distinct auth_method from pg_hba_file_rules')).toEqual([
      { auth_method: 'scram-sha-256' },
    ])
    await query(url, 'create database another')

    const { password } = new URL(url)
    await expect(query(url.replace(password, 'wrong'), 'select 1')).rejects.toMatchObject({ code: '28P01' })
    expect((await stat(join(folder, 'postgres/password'))).mode & 0o777).toBe(0o600)
    expect((await stat(folder)).mode & 0o777).toBe(0o700)
    if (process.platform === 'linux') {
      expect(await readFile(`/proc/${pid}/cmdline`, 'utf8')).not.toContain(password)
    }
  })

  it('keeps its URL and its rows when it is killed, even if its pid goes to another process', async () => {
    const folder = await scratchFolder()
    const first = await stoppedAfterTest(startPostgres(optionsFor(folder)))
    await query(first.url, 'create table kept as select 7 as seven')
    process.kill(first.pid, 'SIGKILL')
    await first.stop()

    // Postgres is fooled only by a process of its own user.
    const { uid, gid } = await stat(join(folder, 'postgres/data'))
    const bystander = spawn('cat', { cwd: '/', ...(process.getuid?.() === 0 && { uid, gid }) })
    onTestFinished(() => void bystander.kill())
    for (const file of ['server.json', 'data/postmaster.pid']) {
      const path = join(folder, 'postgres', file)
      await writeFile(path, (await readFile(path, 'utf8')).replace(String(first.pid), String(bystander.pid)))
    }

    const second = await stoppedAfterTest(startPostgres(optionsFor(folder)))
    expect(second.url).toBe(first.url)
    expect(await query(second.url, 'select * from kept')).toEqual([{ seven: 7 }])
    expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null])
  })

  it("does not answer on the original's port from a copy of its data folder", async () => {
    const [original, copy] = [await scratchFolder(), await scratchFolder()]
    const first = await startPostgres(optionsFor(original))
    await first.stop()
    await execa('cp', ['-R', join(original, 'postgres'), copy])
    await stoppedAfterTest(startPostgres(optionsFor(copy)))
    await expect(query(first.url, 'select 1')).rejects.toThrow('ECONNREFUSED')
  })

  it('leaves the original server alone when a copy of its data folder starts', async () => {
    const [original, copy] = [await scratchFolder(), await scratchFolder()]
    const first = await stoppedAfterTest(startPostgres(optionsFor(original)))
    await execa('cp', ['-R', join(original, 'postgres'), copy])

    const second = await stoppedAfterTest(startPostgres(optionsFor(copy)))
    expect(second.url).not.toBe(first.url)
    for (const { url } of [first, second]) expect(await query(url, 'select 1 as one')).toEqual([{ one: 1 }])
  })

  it('starts over after an interrupted initdb, and says so when its password is lost', async () => {
    const folder = await scratchFolder()
    const abandoned = join(folder, 'postgres/initdb-abc123/data')
    await mkdir(abandoned, { recursive: true })
    await writeFile(join(abandoned, 'PG_VERSION'), '15\n')

    await (await startPostgres(optionsFor(folder))).stop()
    expect(existsSync(abandoned)).toBe(false)

    await rm(join(folder, 'postgres/password'))
    await expect(startPostgres(optionsFor(folder))).rejects.toThrow(/password in .* is missing/)
  })

  it('names the major version that a data folder needs, and leaves the folder untouched', async () => {
    const folder = await scratchFolder()
    const cluster = join(folder, 'postgres/data')
    await mkdir(cluster, { recursive: true })
    await writeFile(join(cluster, 'PG_VERSION'), '99\n')

    await expect(startPostgres(optionsFor(folder, { PATH: '', MAMBA_EXE: '' }))).rejects.toMatchObject({
      code: 'postgres_version_missing',
      message: expect.stringContaining('install Postgres 99'),
    })
    expect(await readdir(cluster)).toEqual(['PG_VERSION'])
  })
})
