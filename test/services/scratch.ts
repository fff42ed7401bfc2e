import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { Redis } from 'ioredis'
import postgres from 'postgres'
import { onTestFinished } from 'vitest'
import type { ServerOptions } from '../../cli/services/server-process.ts'

/** Mode 0700 with spaces in its path, like a data folder in a private home. */
export async function scratchFolder(): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'oxfleet services ')))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return folder
}

export function optionsFor(dataDir: string, env: NodeJS.ProcessEnv = {}): ServerOptions {
  return { dataDir, env: { ...process.env, DATABASE_URL: '', REDIS_URL: '', ...env }, notify() {} }
}

export async function stoppedAfterTest<T extends { stop(): Promise<void> }>(
  starting: Promise<T>,
): Promise<T> {
  const started = await starting
  onTestFinished(started.stop)
  return started
}

export async function writeScript(path: string, body: string): Promise<string> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 })
  return path
}

export async function query(url: string, text: string): Promise<unknown[]> {
  const sql = postgres(url, { max: 1, onnotice() {} })
  try {
    return [...(await sql.unsafe(text))]
  } finally {
    await sql.end()
  }
}

export async function askRedis(url: string, command: string, ...args: string[]): Promise<unknown> {
  const redis = new Redis(url, { retryStrategy: null, enableReadyCheck: false }).on('error', () => {})
  try {
    return await redis.call(command, ...args)
  } finally {
    redis.disconnect()
  }
}

/** Another Oxfleet, in a process group of its own, that has locked the folder and perhaps started servers. */
export async function startHolder(dataDir: string, holds: 'lock' | 'services') {
  const script = fileURLToPath(new URL('holder.ts', import.meta.url))
  const child = spawn(process.execPath, ['--import', 'tsx', script, dataDir, holds], {
    cwd: dirname(script),
    env: optionsFor(dataDir).env,
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = once(child, 'exit')
  onTestFinished(async () => {
    child.stdin.end()
    await exited
  })
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  const nextLine = async () => String((await lines.next()).value)
  const [databaseUrl = '', redisUrl = ''] = (await nextLine()).split(' ')
  if (!child.pid) throw new Error('The holder did not start.')
  return { pid: child.pid, exited, databaseUrl, redisUrl, finish: () => child.stdin.end(), nextLine }
}
