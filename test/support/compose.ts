import { copyFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { findOnPath } from '../../cli/services/executables.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'

export const composePath = process.env.DOCKER_COMPOSE || (await findOnPath('docker-compose', process.env))

/** The services as Compose would run them from `folder`, with these `variables` in its `.env`. It needs no engine. */
export async function readServices(folder, variables) {
  await copyFile(packagePath('docker-compose.yml'), join(folder, 'docker-compose.yml'))
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`)
  await writeFile(join(folder, '.env'), lines.join(''))
  const { stdout } = await execa(composePath, ['--profile', 'hosts', 'config', '--format', 'json'], {
    cwd: folder,
    env: { HOME: folder },
    extendEnv: false,
  })
  return JSON.parse(stdout).services
}
