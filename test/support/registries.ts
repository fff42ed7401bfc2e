import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { pack } from 'tar-stream'
import { hangUp, listen } from '../../shared/http/server.ts'

const ZIP = `
import io, json, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w") as archive:
    for name, text in json.load(sys.stdin).items(): archive.writestr(name, text)
sys.stdout.buffer.write(out.getvalue())`

const makeWheel = () =>
  execFileSync('python3', ['-c', ZIP], {
    input: JSON.stringify({
      'yoke.py': 'def main():\n    print("yoked")\n',
      'yoke-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: yoke\nVersion: 1.0\n',
      'yoke-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'yoke-1.0.dist-info/entry_points.txt': '[console_scripts]\nyoke = yoke:main\n',
      'yoke-1.0.dist-info/RECORD': '',
    }),
  })

/** An npm registry and a Python index in one, each with the package `yoke`. It also answers any other request. */
export async function startRegistries() {
  const archive = pack()
  archive.entry({ name: 'package/package.json' }, JSON.stringify({ name: 'yoke', version: '1.0.0' }))
  archive.entry({ name: 'package/index.js' }, 'module.exports = "yoked"\n')
  archive.finalize()
  const tarball = gzipSync(await buffer(archive))
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
  const wheel = makeWheel()
  const asked = []
  const server = createServer(({ url: path }, response) => {
    const version = {
      name: 'yoke',
      version: '1.0.0',
      dist: { tarball: `${url}/yoke/-/yoke-1.0.0.tgz`, integrity },
    }
    const pages = {
      '/yoke': JSON.stringify({
        name: 'yoke',
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': version },
      }),
      '/yoke/-/yoke-1.0.0.tgz': tarball,
      '/simple/yoke/': '<a href="/yoke-1.0-py3-none-any.whl">yoke-1.0-py3-none-any.whl</a>',
      '/yoke-1.0-py3-none-any.whl': wheel,
    }
    asked.push(path)
    response
      .setHeader('content-type', path.startsWith('/simple') ? 'text/html' : 'application/json')
      .end(pages[path] ?? 'hello')
  })
  const url = await listen(server)
  return { url, port: Number(new URL(url).port), asked, stop: () => hangUp(server) }
}
