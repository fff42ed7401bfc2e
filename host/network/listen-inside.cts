// Runs for a moment in a computer's network. It listens on the ports in its arguments, and hands the servers to the host.
// It is CommonJS, with which Node starts in a sixth less time.
import net = require('node:net')

const ports = process.argv.slice(2).map(Number)
let left = ports.length
// Only the channel keeps it alive, so it also ends when nobody is left to take the servers.
process.channel?.ref()
for (const port of ports) {
  const server = net.createServer().listen(port, () =>
    process.send?.('server', server, undefined, () => {
      server.close()
      if (--left === 0) process.disconnect()
    }),
  )
  server.unref()
}
