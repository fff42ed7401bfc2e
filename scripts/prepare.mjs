// Installs and builds whatever is missing or out of date. It runs before any dependency exists, so it has none.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

const [major, minor] = process.versions.node.split('.').map(Number)
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Oxfleet needs Node 20.19 or newer; this is ${process.version}.`)
  process.exit(2)
}

function run(file, args) {
  // Progress goes to stderr, so that stdout stays the program's own.
  const { status, error } = spawnSync(file, args, { stdio: ['ignore', 2, 2] })
  if (error) console.error(`Could not run ${file}: ${error.message}`)
  if (status !== 0) process.exit(status ?? 1)
}

/** Runs `make` unless the stamp shows that it already ran on these very inputs. */
function refresh(stamp, inputs, make) {
  const hash = createHash('sha256')
  for (const file of inputs) hash.update(file).update(readFileSync(file))
  const digest = hash.digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return
  make()
  writeFileSync(stamp, digest)
}

const install = (folder) =>
  refresh(`${folder}node_modules/.oxfleet-installed`, [`${folder}package-lock.json`], () => {
    console.error('Installing dependencies…')
    // Within `npm install --global` or `npm pack --dry-run`, npm would pass those flags on.
    const flags = [
      '--global=false',
      '--dry-run=false',
      '--include=dev',
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
    ]
    run('npm', ['ci', `--prefix=./${folder}`, ...flags])
  })

install('')
if (process.argv.includes('--tests')) install('test/support/forges/description/')

const sources = JSON.parse(readFileSync('tsconfig.json', 'utf8'))
  .include.concat('console')
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`))
  .filter((file) => /\.(c?tsx?|css|html|svg|json)$/.test(file))
  .sort()

const buildStamp = 'dist/.oxfleet-built'
if (process.argv.includes('--force')) rmSync(buildStamp, { force: true })
refresh(buildStamp, ['package-lock.json', 'tsconfig.json', ...sources], () => {
  console.error('Building…')
  rmSync('dist', { recursive: true, force: true })
  run(process.execPath, ['node_modules/typescript/bin/tsc'])
  run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'client'])
  run(process.execPath, ['node_modules/vite/bin/vite.js', 'build', 'console', '--logLevel', 'warn'])
  chmodSync('dist/cli/main.js', 0o755)
})
