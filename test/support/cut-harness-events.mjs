// Loaded into a fleet. From SIGUSR2 on, it cuts each connection on which the fleet reads OpenCode's events.
import { subscribe } from 'node:diagnostics_channel'

const sockets = []
let isCutting = false

subscribe('undici:client:sendHeaders', ({ request, socket }) => {
  if (request.path !== '/global/event') return
  if (isCutting) socket.destroy()
  else sockets.push(socket)
})

process.on('SIGUSR2', () => {
  isCutting = true
  for (const socket of sockets) socket.destroy()
  console.log(`Cut ${sockets.length} event stream`)
})
