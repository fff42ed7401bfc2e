import { createHash } from 'node:crypto'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { pack } from 'tar-stream'
import { hangUp, listen } from '../../shared/http/server.ts'

/** An npm registry with one package, which it serves only for `token`. */
export async function startRegistry(token) {
  const archive = pack()
  archive.entry(
    { name: 'package/package.json' },
    JSON.stringify({ name: '@acme/private', version: '1.0.0', bin: { greet: 'greet.js' } }),
  )
  archive.entry(
    { name: 'package/greet.js', mode: 0o755 },
    '#!/usr/bin/env node\nconsole.log("private greeting")\n',
  )
  archive.finalize()
  const tarball = gzipSync(await buffer(archive))
  const statuses = []
  const server = createServer((request, response) => {
    const status =
      request.headers.authorization !== `Bearer ${token}`
        ? 401
        : request.url === '/@acme/private/-/private-1.0.0.tgz'
          ? 200
          : 404
    statuses.push(status)
    response.writeHead(status).end(status === 200 ? tarball : '{}')
  })
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
  return { url: await listen(server), integrity, statuses, stop: () => hangUp(server) }
}

/** A pnpm workspace whose one package needs the registry's. */
export const workspaceFiles = ({ url, integrity }) => ({
  '.gitignore': 'node_modules\n',
  '.npmrc': `registry=${url}/\nupdate-notifier=false\nfetch-retries=0\n`,
  'package.json': JSON.stringify({ private: true }),
  'pnpm-workspace.yaml': 'packages: [packages/*]\n',
  'packages/app/package.json': JSON.stringify({
    name: 'app',
    scripts: { test: 'greet' },
    dependencies: { '@acme/private': '1.0.0' },
  }),
  'pnpm-lock.yaml': `lockfileVersion: '9.0'
settings: { autoInstallPeers: true, excludeLinksFromLockfile: false }
importers:
  .: {}
  packages/app:
    dependencies:
      '@acme/private': { specifier: 1.0.0, version: 1.0.0 }
packages:
  '@acme/private@1.0.0': { resolution: { integrity: ${integrity} }, hasBin: true }
snapshots:
  '@acme/private@1.0.0': {}
`,
})
