import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { expect, it, onTestFinished } from 'vitest'
import { runProgram } from '../../shared/launch/run-program.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { processesWith, startProcess } from '../support/processes.ts'
import { until } from '../support/until.ts'

const RUN_PROGRAM = JSON.stringify(packagePath('dist/shared/launch/run-program.js'))

async function run(argv, { input, ...options } = {}) {
  const chunks = []
  const listeners = { onStdout: (chunk) => chunks.push(chunk), onStderr() {} }
  const ended = await runProgram(
    { argv, env: { PATH: process.env.PATH }, cwd: '/', input },
    { ...listeners, ...options },
  )
  return { ...ended, stdout: Buffer.concat(chunks) }
}

it('passes every byte in and out, for many programs at once', async () => {
  const inputs = Array.from({ length: 20 }, (_, n) => Buffer.alloc(100_000 * n, n + 240))
  const results = await Promise.all(inputs.map((input) => run(['cat'], { input })))
  expect(results.map(({ stdout }, n) => stdout.equals(inputs[n]))).toEqual(inputs.map(() => true))
})

it('ends a program that runs out of time, and says why one cannot start', async () => {
  expect(await run(['sh', '-c', 'sleep 600 & wait'], { timeoutMs: 50 })).toMatchObject({
    exitCode: null,
    timedOut: true,
  })
  await expect(run(['/no/such/program'])).rejects.toThrow(/ENOENT/)
  await expect(run(['echo', 'a\0b'])).rejects.toThrow(/null bytes/)
})

it('kills a program that does not heed a softer signal', async () => {
  const options = { timeoutMs: 500, killSignal: 'SIGTERM' }
  expect(await run(['sh', '-c', 'trap "" TERM; sleep 600'], options)).toMatchObject({ timedOut: true })
})

it('fails what was running when the launcher is killed, and starts another', async () => {
  await expect(run(['sh', '-c', 'kill -9 $PPID'])).rejects.toMatchObject({ code: 'interrupted' })
  expect(String((await run(['echo', 'again'])).stdout)).toBe('again\n')
})

it('leaves no paused program behind when its own parent is killed', async () => {
  const mark = randomUUID()
  const argv = ['sh', '-c', `echo Started; kill -STOP $$; : ${mark}`]
  const script = `import { startProgram } from ${RUN_PROGRAM}
    startProgram({ argv: ${JSON.stringify(argv)}, env: {}, cwd: '/', holdsStdin: true }, { onStdout: (chunk) => console.log(String(chunk)) })`
  const parent = startProcess([process.execPath, '--input-type=module'], { input: script })
  await parent.printed(/Started/)
  expect(processesWith(mark)).toHaveLength(1)
  await parent.stop('SIGKILL')
  await until(() => processesWith(mark).length === 0)
})

it('leaves nothing behind when its parent is killed before it has taken a server that was sent to it', async () => {
  const mark = randomUUID()
  // The second goes out only once the launcher has taken the first.
  const sender = `const server = net.createServer().listen(0, '127.0.0.1', () => {
    process.kill(Number(process.env.PARENT), 'SIGSTOP')
    process.send('', server)
    process.send('', server, () => { process.title = ['sent', '${mark}'].join('-') })
  })`
  const script = `import { startProgram } from ${RUN_PROGRAM}
    const argv = [process.execPath, '-e', ${JSON.stringify(sender)}]
    startProgram({ argv, env: { PARENT: String(process.pid) }, cwd: '/', holdsStdin: true, sendsServers: true }, {})`
  const parent = startProcess([process.execPath, '--input-type=module'], { input: script })
  await until(() => processesWith(`sent-${mark}`).length === 1)
  await parent.stop('SIGKILL')
  await until(() => processesWith(mark).length === 0)
})

it("ends the program that opens a sandbox's ports when its launcher goes before it has taken them", async () => {
  const argv = [packagePath('dist/host/network/listen-inside.cjs'), '0', '0']
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe']
  const listener = spawn(process.execPath, argv, { env: { NODE_CHANNEL_FD: '3' }, stdio })
  onTestFinished(() => listener.kill())
  await once(listener.stdio[3], 'data')
  listener.stdio[3].destroy()
  expect(await once(listener, 'exit')).toEqual([0, null])
})
