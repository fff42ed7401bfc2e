import { createHash } from 'node:crypto'
import { cp, mkdtemp, readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { execa } from 'execa'
import { removeFolder } from '../../../host/sandbox/folders.ts'
import { hangUp, listen } from '../../../shared/http/server.ts'
import { openCodePackage, openCodeVersion } from './vm.ts'

/** An npm registry with one package: the OpenCode that is installed here. */
export async function startRegistry() {
  const name = basename(openCodePackage)
  const tarball = await pack(openCodePackage)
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

/** Packs a copy: a host with no sandbox hard-links OpenCode, and tar fails on a file that gains a link as it reads. */
async function pack(folder) {
  const draft = await mkdtemp(join(tmpdir(), 'oxfleet-registry-'))
  try {
    await cp(folder, join(draft, 'package'), { recursive: true })
    await execa('tar', ['-cf', 'package.tar', 'package'], { cwd: draft })
    return await readFile(join(draft, 'package.tar'))
  } finally {
    await removeFolder(draft)
  }
}
