import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { findAdvert } from '../input/data-folder.ts'
import { type CommonFlags, loadPlace } from '../input/settings.ts'
import { notify, show } from '../output/terminal.ts'
import { isRunning } from '../services/process-identity.ts'

export async function down(flags: CommonFlags): Promise<number> {
  const { dataDir, env } = loadPlace(flags)
  const server = await findAdvert(dataDir)
  if (!server && env.OXFLEET_URL)
    throw new OxfleetError(
      'no_server',
      `The server at ${env.OXFLEET_URL} does not run on ${dataDir}. Stop it where it runs.`,
    )
  if (!server) return show({}, null, `No server is running on ${dataDir}.`)
  try {
    process.kill(server.pid, 'SIGTERM')
  } catch (error) {
    throw new OxfleetError(
      'service_failed',
      `The server, process ${server.pid}, cannot be stopped: ${messageOf(error)}`,
    )
  }
  notify(`Stopping the server at ${server.url}. Work in progress is saved, and goes on at the next start.`)
  while (await isRunning(server)) await pause(100)
  return show({}, null, 'It has stopped.')
}
