#!/usr/bin/env node
import { CommanderError } from 'commander'
import { traitsOf } from '../shared/errors/codes.ts'
import { codeOf, OxfleetError } from '../shared/errors/errors.ts'
import { EXIT, notify } from './output/terminal.ts'
import { program } from './program.ts'

// A reader that has seen enough, such as `head`, or a terminal that has closed, is no reason to drop running work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO'].includes(codeOf(error) ?? '')) throw error
  })
}

await program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError)
    process.exitCode = error.exitCode === 0 ? EXIT.completed : EXIT.badInput
  else if (error instanceof OxfleetError) {
    notify(`oxfleet: ${error.message}`)
    process.exitCode = traitsOf(error.code).exitCode ?? EXIT.badInput
  } else if (error instanceof Error && error.name === 'AbortError') process.exitCode = EXIT.incomplete
  else throw error
})

// Everything has been stopped by now, but a library may still be waiting for a server that never answered.
setTimeout(() => process.stdout.write('', () => process.exit()), 500).unref()
