import { existsSync } from 'node:fs'
import { readdir, readFile, realpath } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { createGzip } from 'node:zlib'
import { pack } from 'tar-stream'
import { z } from 'zod'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { listHostPackages } from './host-packages.ts'

const NOT_NEEDED = /(^|\/)node_modules\/|^dist\/console\/|\.([cm]?ts|map|md|exe)$/

const manifest = z.object({ dependencies: z.record(z.string(), z.string()).default({}) })

/** As Node finds it. A package's `exports` may hide its folder from `resolve`. */
function findPackage(name: string, from: string): Promise<string> {
  const folder = join(from, 'node_modules', name)
  if (existsSync(folder)) return realpath(folder)
  if (dirname(from) === from) throw new Error(`The package ${name} is not installed.`)
  return findPackage(name, dirname(from))
}

/** This installation's own code, and the packages that a host needs as they are installed here, as a `.tar.gz`. */
export async function packBuild(): Promise<Buffer> {
  const archive = pack()
  const packed = buffer(archive.pipe(createGzip()))
  async function addFolder(folder: string, to: string): Promise<void> {
    for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name)
      const name = join(to, relative(folder, path))
      const isWanted = entry.isFile() && !NOT_NEEDED.test(to === 'dist' ? name : relative(folder, path))
      if (isWanted) archive.entry({ name, mode: 0o644 }, await readFile(path))
    }
  }
  archive.entry({ name: 'package.json', mode: 0o644 }, await readFile(packagePath('package.json')))
  await addFolder(packagePath('dist'), 'dist')

  // A package goes to the top unless another version is there, and then below the one that needs it.
  const atTop = new Map<string, string>()
  // The list grows as it is walked.
  const wanted = (await listHostPackages()).map((name) => ({ name, from: packagePath(), below: '' }))
  for (const { name, from, below } of wanted) {
    const folder = await findPackage(name, from)
    if (atTop.get(name) === folder) continue
    const to = join(atTop.has(name) ? below : '', 'node_modules', name)
    if (!atTop.has(name)) atTop.set(name, folder)
    await addFolder(folder, to)
    const { dependencies } = manifest.parse(JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')))
    wanted.push(...Object.keys(dependencies).map((name) => ({ name, from: folder, below: to })))
  }
  archive.finalize()
  return packed
}
