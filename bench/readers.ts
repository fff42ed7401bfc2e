import { once } from 'node:events'
import { connect } from 'node:net'
import { pause } from '../shared/runtime/timing.ts'
import { sh, TOKEN } from '../test/support/api.ts'
import { startFleet } from '../test/support/project.ts'
import { target } from './figures.ts'
import { listTree } from './usage.ts'

const READERS = 50
const PRINT = 'for n in $(seq 30); do head -c 400000 /dev/urandom | base64; sleep 0.3; done'

/** Asks, and then reads nothing. */
async function stall(url, path) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').pause()
  await once(socket, 'connect')
  socket.write(`GET ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer ${TOKEN}\r\n\r\n`)
  return socket
}

export async function readers() {
  console.log(`readers: ${READERS} readers that stall, of a child that printed 16 MB and has a diff of 20 MB`)
  const fleet = await startFleet()
  const sockets = []
  try {
    const { child } = await fleet.api.run({
      tasks: [sh('work', `${PRINT}; head -c 15000000 /dev/urandom | base64 > large`)],
    })
    for (const part of ['events', 'diff', 'bundle']) {
      await fleet.server.stop()
      const { api, server } = await fleet.up()
      const weigh = () => listTree(server.pid)[0].pages / 256
      const addReaders = async () => {
        for (let n = 0; n < READERS; n++) {
          sockets.push(await stall(api.url, `/chat/children/${child.id}/${part}`))
          await pause(100)
        }
        await pause(5000)
        return weigh()
      }
      // The first lot also pays for what the server's heap grows to under any load.
      const [idle, first, second] = [weigh(), await addReaders(), await addReaders()]
      for (const socket of sockets.splice(0)) socket.destroy()
      const each = (second - first) / READERS
      console.log(
        `  ${part}: the server has ${[idle, first, second].map(Math.round).join(', ')} MiB with none, ${READERS} and ${2 * READERS}`,
      )
      target(`at most 2 MiB for each further one (${each.toFixed(2)})`, each <= 2)
    }
  } finally {
    for (const socket of sockets) socket.destroy()
    await fleet.close()
  }
}
