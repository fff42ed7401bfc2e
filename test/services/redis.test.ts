import { once } from 'node:events'
import { readFile, stat } from 'node:fs/promises'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startRedis } from '../../cli/services/redis.ts'
import { keepRunning } from '../../cli/services/start-services.ts'
import { until } from '../support/until.ts'
import { askRedis, optionsFor, scratchFolder, stoppedAfterTest } from './scratch.ts'

describe('Redis', () => {
  it('never evicts or persists, is on loopback only, and needs its password', async () => {
    const folder = await scratchFolder()
    const { url } = await stoppedAfterTest(startRedis(optionsFor(folder)))

    const settings = { 'maxmemory-policy': 'noeviction', save: '', appendonly: 'no', bind: '127.0.0.1' }
    for (const [name, value] of Object.entries(settings)) {
      expect(await askRedis(url, 'config', 'get', name)).toEqual([name, value])
    }
    await expect(askRedis(`redis://${new URL(url).host}`, 'get', 'key')).rejects.toThrow(/NOAUTH/)
    for (const file of ['password', 'redis.conf']) {
      expect((await stat(join(folder, 'redis', file))).mode & 0o777).toBe(0o600)
    }
  })

  it('has exited when stop returns, however often it is called', async () => {
    const server = await startRedis(optionsFor(await scratchFolder()))
    await Promise.all([server.stop(), server.stop()])
    expect(() => process.kill(server.pid, 0)).toThrow(/ESRCH/)
    await server.stop()
  })

  it.each(['SIGKILL', 'SIGSTOP'])('comes back at the same URL after %s', async (signal) => {
    const options = optionsFor(await scratchFolder())
    const first = await stoppedAfterTest(startRedis(options))
    process.kill(first.pid, signal)

    const second = await stoppedAfterTest(startRedis(options))
    await first.stop()
    expect(second.url).toBe(first.url)
    expect(await askRedis(second.url, 'ping')).toBe('PONG')
  })

  it('comes back on its own port after dying, though that is taken for a while', async () => {
    const dataDir = await scratchFolder()
    const { url } = await stoppedAfterTest(keepRunning('Redis', startRedis, optionsFor(dataDir)))
    const read = (name) => readFile(join(dataDir, 'redis', name), 'utf8')
    process.kill(JSON.parse(await read('server.json')).pid, 'SIGKILL')
    const squatter = createServer()
    onTestFinished(() => void squatter.close())
    await until(() => once(squatter.listen(Number(new URL(url).port), '127.0.0.1'), 'listening'))
    await until(async () => /in use/.test(await read('server.log')))
    squatter.close()
    await until(async () => /ready to accept/i.test(await read('server.log')))
    expect(await askRedis(url, 'ping')).toBe('PONG')
  })

  it('moves to another port when its last one is taken', async () => {
    const options = optionsFor(await scratchFolder())
    const first = await startRedis(options)
    await first.stop()
    const squatter = createServer().listen(Number(new URL(first.url).port), '127.0.0.1')
    onTestFinished(() => void squatter.close())
    await once(squatter, 'listening')

    const second = await stoppedAfterTest(startRedis(options))
    expect(second.url).not.toBe(first.url)
    expect(await askRedis(second.url, 'ping')).toBe('PONG')
  })
})
