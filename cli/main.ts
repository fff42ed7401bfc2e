#!/usr/bin/env node
import { CommanderError } from 'commander'
import { codeOf, OxfleetError } from '../shared/errors.ts'
import { program } from './program.ts'
import { notify } from './terminal.ts'

// A reader that has seen enough, such as `head`, or a terminal that has closed, is no reason to drop running work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO'].includes(codeOf(error) ?? '')) throw error
  })
}

await program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2
  else if (error instanceof OxfleetError) {
    notify(`oxfleet: ${error.message}`)
    process.exitCode = error.code === 'unavailable' ? 3 : 2
  } else if (error instanceof Error && error.name === 'AbortError') process.exitCode = 1
  else throw error
})

// Everything has been stopped by now, but a library may still be waiting for a server that never answered.
setTimeout(() => process.stdout.write('', () => process.exit()), 500).unref()
