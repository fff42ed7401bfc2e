import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { readPackageSettings } from '../../host/network/package-settings.ts'
import { findRefused, REGISTRIES } from '../../host/network/rule.ts'
import { howToMend } from '../../host/sandbox/how-to-mend.ts'
import { parseDestination } from '../../shared/contracts/computer-terms.ts'

const PUBLIC = '93.184.216.34'
const named = ['docs.example.com', '*.example.org', 'nexus.corp:8443', '10.0.0.7:5432', 'localhost:6379'].map(
  parseDestination,
)
const judge = (target, addresses, ifPublic = REGISTRIES) =>
  findRefused({ named, ifPublic, ownAddresses: ['198.51.100.9'] }, parseDestination(target), addresses)

it.each([
  ['registry.npmjs.org:443', [PUBLIC], undefined],
  ['Docs.Example.com.:443', [PUBLIC], undefined],
  ['a.b.example.org:80', [PUBLIC], undefined],
  ['nexus.corp:8443', ['10.1.2.3'], undefined],
  ['10.0.0.7:5432', ['10.0.0.7'], undefined],
  ['localhost:6379', ['::1', '127.0.0.1'], undefined],
  ['example.org:443', [], 'example.org'],
  ['badexample.org:443', [], 'badexample.org'],
  ['registry.npmjs.org:22', [], 'registry.npmjs.org:22'],
  ['nexus.corp:443', [], 'nexus.corp'],
  ['10.0.0.7:22', [], '10.0.0.7:22'],
  ['localhost:80', [], 'localhost:80'],
  ['a.example.org:443', [PUBLIC, '192.168.1.1'], 'a.example.org'],
  ['docs.example.com:80', ['169.254.169.254'], '169.254.169.254:80'],
  ['docs.example.com:5432', ['127.0.0.1'], '127.0.0.1:5432'],
])('judges %s at %j, and would need to allow %s', (target, addresses, refused) => {
  expect(judge(target, addresses)).toBe(refused)
})

it.each(
  '127.9.9.9 0.0.0.0 10.0.0.1 172.31.0.1 192.168.0.1 100.64.0.1 169.254.169.254 198.51.100.9 :: ::1 fe80::1 fd12::1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe'.split(
    ' ',
  ),
)('keeps even setup from a name that resolves to %s', (address) => {
  expect([judge('any.test:443', [PUBLIC], 'any'), judge('any.test:443', [address], 'any')]).toEqual([
    undefined,
    expect.any(String),
  ])
})

it.each([
  [{ allow: ['https://docs.example.com/'] }, 'network.allow[0]: must be one host with no scheme or path'],
  [{ allow: ['a.com,b.com'] }, 'must be one host'],
  [{ allow: ['5432'] }, 'is no address'],
  [{ allow: ['127.0.0.1'] }, 'needs a port'],
  ['closed', 'network: must be open, or such as'],
])('says what is wrong with the network %j', (network, message) => {
  expect(() => resolveConfig({ network }, {})).toThrow(message)
})

it('finds the mirrors in the package settings, and hands on none that needs credentials', () => {
  const HOME = mkdtempSync(join(tmpdir(), 'oxfleet-home-'))
  onTestFinished(() => rmSync(HOME, { recursive: true }))
  mkdirSync(join(HOME, '.config/pip'), { recursive: true })
  writeFileSync(
    join(HOME, '.npmrc'),
    'registry=https://npm.corp/\r\n@a:registry = http://scoped.corp:4873\n//npm.corp/:_authToken=secret\n; https://comment.test\n',
  )
  writeFileSync(
    join(HOME, '.config/pip/pip.conf'),
    '[global]\nindex-url = https://pip.corp/simple\nextra-index-url =\n  https://me:secret@extra.corp/simple\n',
  )
  const { mirrors, homeFiles } = readPackageSettings({ HOME, GOPROXY: 'https://go.corp,direct' })
  expect(
    mirrors
      .map(({ host, port }) => `${host}:${port}`)
      .filter((each) => /corp|test/.test(each))
      .sort(),
  ).toEqual(['extra.corp:443', 'go.corp:443', 'npm.corp:443', 'pip.corp:443', 'scoped.corp:4873'])
  expect(homeFiles).toEqual({ '.config/pip/pip.conf': '[global]\nindex-url = https://pip.corp/simple\n' })
})

it.each([
  [
    { apparmor: '1' },
    'setting up uid map: Permission denied',
    /profile oxfleet-bwrap "\/opt\/bwrap" flags=\(unconfined\) \{\n {2}userns,.*apparmor_parser/s,
  ],
  [
    { apparmor: '1', isContainer: true },
    'No permissions',
    /seccomp=unconfined.*apparmor_restrict_unprivileged_userns=0/s,
  ],
  [{ maxNamespaces: '0' }, 'No space left', /user.max_user_namespaces=/],
  [{ apparmor: '1' }, 'spawn /bin/nsenter ENOENT', /Install the package util-linux/],
])('says how to mend the sandbox on a machine with %j', (machine, said, advice) => {
  expect(howToMend(said, '/opt/bwrap', machine)).toMatch(advice)
})
