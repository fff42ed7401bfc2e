import assert from 'node:assert/strict'
import { cp, mkdtemp, realpath, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { findProgram } from '../../cli/services/programs.ts'
import { removeFolder } from '../../host/sandbox/folders.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'

const BASE = 'docker.io/library/node:22-bookworm-slim'

/**
 * Builds the Dockerfile with buildah, as root, and runs the demo from the image as its user. No container registry is asked:
 * the base is made of Debian 12, this machine's Node and npm, and the certificates that this machine trusts. As any build
 * does, it downloads from Debian and npm.
 */
export async function runFromImage() {
  assert.equal(process.getuid(), 0, 'debootstrap and buildah need root here.')
  const folder = await mkdtemp(join(tmpdir(), 'oxfleet-image-'))
  const storage = ['--root', join(folder, 'storage'), '--runroot', join(folder, 'run')]
  const options = { all: true, env: { BUILDAH_ISOLATION: 'chroot' } }
  const buildah = async (...args) => (await execa('buildah', [...storage, ...args], options)).stdout
  try {
    await makeBase(buildah)
    await buildah('bud', '--pull-never', '--format', 'docker', '--tag', 'oxfleet', packagePath())
    const { config } = JSON.parse(await buildah('inspect', '--type', 'image', 'oxfleet')).OCIv1
    const container = await buildah('from', '--pull-never', 'oxfleet')
    const root = await buildah('mount', container)
    const output = await runInside(root, config, ['demo'])
    assert.match(output, /15 completed/)
    assert.doesNotMatch(output, /without a sandbox/)
    return { demo: output.split('\n').findLast((line) => /15 completed/.test(line)) }
  } finally {
    await buildah('rm', '--all').catch(() => {})
    await execa('umount', [join(folder, 'storage/overlay')], { reject: false })
    await removeFolder(folder)
  }
}

async function makeBase(buildah) {
  const container = await buildah('from', 'scratch')
  const root = await buildah('mount', container)
  await execa('debootstrap', ['--variant=minbase', '--include=libstdc++6', 'bookworm', root], { all: true })
  const npm = dirname(dirname(await realpath(process.env.npm_execpath)))
  await cp(process.execPath, join(root, 'usr/local/bin/node'))
  await cp(npm, join(root, 'usr/local/lib/node_modules/npm'), { recursive: true, verbatimSymlinks: true })
  await symlink('../lib/node_modules/npm/bin/npm-cli.js', join(root, 'usr/local/bin/npm'))
  const certificates = '/usr/local/share/ca-certificates/machine.crt'
  await cp('/etc/ssl/certs/ca-certificates.crt', join(root, certificates))
  await buildah('run', container, 'useradd', '--uid', '1000', '--create-home', 'node')
  const env = [
    'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
    `NODE_EXTRA_CA_CERTS=${certificates}`,
  ]
  await buildah('config', ...env.flatMap((variable) => ['--env', variable]), container)
  await buildah('commit', container, BASE)
}

/**
 * As a runtime would: the image is the root, with its user, variables and entry point, no capability and no new privileges.
 * `buildah run` only changes the root folder, and the kernel gives such a process no user namespace, so no sandbox.
 */
async function runInside(root, { User, Env, WorkingDir, Entrypoint }, args) {
  const [uid, gid] = User.split(':')
  const { all } = await execa(
    (await findProgram('bubblewrap', { env: process.env, notify: console.log })).path,
    [
      ...[
        '--bind',
        root,
        '/',
        '--dev',
        '/dev',
        '--perms',
        '1777',
        '--tmpfs',
        '/dev/shm',
        '--bind',
        '/proc',
        '/proc',
      ],
      ...['resolv.conf', 'hosts'].flatMap((file) => ['--ro-bind', `/etc/${file}`, `/etc/${file}`]),
      ...['--chdir', WorkingDir, '--die-with-parent', '--'],
      ...[
        'setpriv',
        `--reuid=${uid}`,
        `--regid=${gid}`,
        '--clear-groups',
        '--bounding-set=-all',
        '--no-new-privs',
      ],
      ...['env', '-i', 'HOME=/home/node', 'TINI_SUBREAPER=1', ...Env, ...Entrypoint, ...args],
    ],
    { all: true, timeout: 600_000 },
  )
  return all
}
