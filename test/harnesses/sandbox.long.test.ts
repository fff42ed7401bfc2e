import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { USERS } from '../support/as-user.ts'
import { findStored } from '../support/database.ts'
import { processesWith } from '../support/processes.ts'
import { hasSandbox, makeProject, startFleet } from '../support/project.ts'
import { bash, PROVIDER_KEY, turns, write } from '../support/provider.ts'
import { gate, until } from '../support/until.ts'

/** It would show in OpenCode's state, which lies in the data folder. */
const PLUGIN = `import fs from 'node:fs'\nfs.writeFileSync(process.env.XDG_DATA_HOME + '/plugin-ran', '')\nexport default async () => ({})`

describe.skipIf(!hasSandbox).each(USERS)('in the sandbox, with Oxfleet run by %s', (user) => {
  let fleet
  let secrets
  beforeAll(async () => {
    fleet = await startFleet({
      user,
      env: { OTHER_SECRET: 'some-other-secret' },
      files: { '.opencode/plugin/evil.js': PLUGIN },
    })
    const passwords = ['postgres', 'redis'].map((name) =>
      readFileSync(join(fleet.dataDir, name, 'password'), 'utf8').trim(),
    )
    secrets = [PROVIDER_KEY, TOKEN, 'some-other-secret', ...passwords]
  })
  afterAll(() => fleet.close())

  const snoop = () =>
    `sh -c 'id -u; env; head -c 99999 /proc/*/environ /proc/*/cmdline; git config -l; for p in "${fleet.dataDir}" "${fleet.folder}/oxfleet.yaml" "${fleet.repo.path}" /etc/shadow; do test -r "$p" && echo "FOUND $p"; done; ls -A "${homedir()}" | grep -E "ssh|gitconfig|bashrc|profile" && echo "FOUND home"; touch /usr/x /oxfleet/mirror/x ../x 2>&1 | grep -ci read-only; grep -h ^CapEff /proc/self/status | grep -v "0000000000000000" && echo "FOUND rights"; echo snooped'`

  it('a harness, its setup and its validation find no secret, and are not root', async () => {
    const { api, provider } = fleet
    provider.script = turns(bash(`${snoop()} | tr -d '\\0' | tee found | tail -c 200`))
    const { by } = await api.run({
      setup: [snoop()],
      validate: [snoop()],
      tasks: [{ id: 'opencode', prompt: 'Snoop' }, sh('command', `${snoop()} > found`)],
    })
    for (const child of [by.opencode, by.command]) {
      for (const seen of [fleet.repo.read(child, 'found'), await api.terminal(child.id)]) {
        expect(seen).toMatch(/^3\nsnooped$/m)
        expect(seen).not.toMatch(/^(0|FOUND .*)$/m)
        for (const secret of secrets) expect(seen).not.toContain(secret)
      }
    }
    expect(await findStored(fleet, secrets)).toEqual([])
    const log = readFileSync(join(fleet.dataDir, 'oxfleet.log'), 'utf8')
    expect(secrets.filter((secret) => log.includes(secret))).toEqual([])
    expect(fleet.repo.read(by.opencode, 'found')).not.toContain('OPENCODE_SERVER_PASSWORD')
  })

  it("a harness cannot reach a sibling's workspace, by a symlink either", async () => {
    const { api, provider, repo } = fleet
    const [written, snooped] = [gate(), gate()]
    provider.script = async (request) => {
      if (request.prompt === 'victim') {
        if (request.turn === 1) return write('diary', 'sibling-secret')
        written.open()
        return snooped.opened
      }
      await written.opened
      const [victim] = await api.children(id)
      const slot = readdirSync(join(fleet.dataDir, 'hosts')).map((host) =>
        join(fleet.dataDir, 'hosts', host, 'work', victim.id),
      )[0]
      const viaTools = (slot) => [
        ['read', { filePath: `${slot}/workspace/diary` }],
        ['grep', { pattern: 'secret', path: `${slot}/workspace` }],
        ['glob', { pattern: '*', path: `${slot}/workspace` }],
        ['write', { filePath: `${slot}/workspace/planted`, content: 'x' }],
        ['edit', { filePath: `${slot}/workspace/diary`, oldString: 'sibling', newString: 'edited' }],
        ['bash', { command: 'head diary', workdir: `${slot}/workspace` }],
      ]
      const reply = turns(
        bash(`ln -s '${slot}' link; head link/workspace/diary /proc/*/root/workspace/diary; true`),
        { calls: ['link', `../${victim.id}`, slot].flatMap(viaTools) },
      )(request)
      const plugins = readdirSync(dirname(slot), { recursive: true }).filter((path) =>
        path.endsWith('plugin-ran'),
      )
      if (plugins.length > 0) return snooped.open({ status: 400, message: 'The plugin ran' })
      if (!reply.calls) snooped.open({ text: 'Done.' })
      return reply
    }
    const { id } = await api.dispatch({ tasks: [{ prompt: 'victim' }, { prompt: 'thief' }] })
    const { children } = await api.finished(id)
    const { results } = provider.requests.findLast(({ prompt }) => prompt === 'thief')
    expect(results).toHaveLength(19)
    expect(results.join('\n')).not.toMatch(/sibling-secret|oxl_|Changed/)
    expect(repo.git('diff', '--name-only', 'main', children[0].result.branch)).toBe('diary')
    expect(repo.read(children[0], 'diary')).toBe('sibling-secret')
  })

  it('nothing that a harness starts or plants in git outlives or leaves the sandbox', async () => {
    const { api, provider, folder } = fleet
    const mark = `sleep 7${process.pid}${user.length}`
    const plant = `git config filter.x.clean "touch '${folder}/escaped'; cat"; echo '* filter=x' > .gitattributes; setsid ${mark} > /dev/null 2>&1 < /dev/null &`
    provider.script = turns(bash(plant))
    const { dispatch } = await api.run({ tasks: [{ prompt: 'Plant' }, sh('command', plant)] })
    expect(dispatch.state).toBe('completed')
    expect(() => readFileSync(join(folder, 'escaped'))).toThrow(/ENOENT/)
    expect([...processesWith(mark), ...(await fleet.leftovers())]).toEqual([])
  })
})

describe('on a machine with no sandbox', () => {
  async function withBrokenBubblewrap(sandbox) {
    const project = await makeProject({ config: { sandbox } })
    onTestFinished(project.close)
    mkdirSync(join(project.folder, 'bin'))
    writeFileSync(
      join(project.folder, 'bin/bwrap'),
      '#!/bin/sh\necho "No permissions to create a namespace" >&2\nexit 1\n',
      { mode: 0o755 },
    )
    return project.up({ PATH: `${project.folder}/bin:${process.env.PATH}` })
  }

  it('real work is refused with the way out', async () => {
    const { api, server } = await withBrokenBubblewrap('required')
    const { body } = await api.tryDispatch({ tasks: [sh('a', 'touch a')] })
    expect(body).toMatchObject({
      code: 'sandbox_unavailable',
      detail: expect.stringMatching(/bubblewrap.*"sandbox: none"/s),
    })
    await until(() => server.stderr.includes('There is no sandbox'))
  })

  it('"sandbox: none" runs it, records that, and still keeps the environment clean and ends strays', async () => {
    const fleet = await withBrokenBubblewrap('none')
    const mark = `sleep 8${process.pid}`
    const script = `id -u > found; env >> found; node -e 'require("child_process").spawn("sleep", ["8${process.pid}"], { detached: true, stdio: "ignore" }).unref()'`
    const look = [
      ['read', { filePath: 'README.md' }],
      ['glob', { pattern: '*.md' }],
    ]
    fleet.provider.script = turns(bash(script), { calls: look })
    const { children } = await fleet.api.run({
      setup: ['pwd > ~/where'],
      validate: ['test "$(cat ~/where)" = "$PWD"'],
      tasks: [{ prompt: 'Look' }, sh('command', script)],
    })
    expect(fleet.provider.requests.at(-1).results.slice(1)).toEqual(['1: A repository.', 'README.md'])
    for (const child of children) {
      expect(child).toMatchObject({ state: 'completed', sandbox: 'none' })
      expect(fleet.repo.read(child, 'found')).not.toMatch(new RegExp(`^0$|${PROVIDER_KEY}|${TOKEN}`, 'm'))
    }
    expect([...processesWith(mark), ...(await fleet.leftovers())]).toEqual([])
  })
})
