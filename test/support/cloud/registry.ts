import { createHash } from 'node:crypto'
import { createServer } from 'node:http'
import { basename, dirname } from 'node:path'
import { execa } from 'execa'
import { hangUp, listen } from '../../../shared/listen.ts'
import { openCodePackage, openCodeVersion } from './vm.ts'

/** An npm registry with one package: the OpenCode that is installed here. */
export async function startRegistry() {
  const name = basename(openCodePackage)
  const { stdout: tarball } = await execa('tar', ['-cf', '-', '-C', dirname(openCodePackage), name], {
    encoding: 'buffer',
    maxBuffer: 2 ** 30,
  })
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
  const registry = { downloads: 0, stop: () => hangUp(server) }
  const server = createServer(({ url }, response) => {
    if (url === '/package.tgz') {
      registry.downloads += 1
      return response.end(tarball)
    }
    if (url !== `/${name}`) return response.writeHead(404).end()
    const version = {
      name,
      version: openCodeVersion,
      dist: { tarball: `${registry.url}/package.tgz`, integrity },
    }
    response.writeHead(200, { 'content-type': 'application/json' }).end(
      JSON.stringify({
        name,
        'dist-tags': { latest: openCodeVersion },
        versions: { [openCodeVersion]: version },
      }),
    )
  })
  registry.url = await listen(server)
  return registry
}
