import { mkdtemp, realpath, rm } from 'node:fs/promises'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { execa } from 'execa'
import { hangUp, listen } from '../../../shared/http/server.ts'
import { makeFakeRepository } from './fake-repository.ts'

export const FORGE_TOKEN = 'forge-token-0123456789abcdef'

/** What a route throws to answer with an error. */
export const refusal = (status, message, more = {}) => ({ status, body: { message, ...more } })

const PUSH = /([0-9a-f]{40}) ([0-9a-f]{40}) (refs\/[^\0]+)\0/
const packet = (text) => `${(text.length + 4).toString(16).padStart(4, '0')}${text}`

/** Git shows this as "[remote rejected] … (REASON)". */
function rejectPush(content, reason) {
  const report = `${packet('unpack ok\n')}${packet(`ng ${PUSH.exec(content.toString('latin1', 0, 400))[3]} ${reason}\n`)}0000`
  const headers = { 'content-type': 'application/x-git-receive-pack-result' }
  return { status: 200, headers, body: Buffer.from(`${packet(`\x01${report}`)}0000`) }
}

/**
 * A forge over HTTP: git's smart protocol, and the API that `answerApi` gives. `faults` collects what a real one would
 * not have taken. `forge.afterWrite` runs once a write has been made and before its answer, which it may replace.
 * `forge.rejectPush` may give the reason for which a push is rejected.
 */
export async function startFakeForge(kind, answerApi) {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'oxfleet-forge-')))
  const repositories = new Map()

  async function answerGit({ method, url, headers, content }) {
    const [, token] = atob(headers.authorization?.replace(/^Basic /, '') ?? '').split(':')
    if (!forge.accepts(token)) return { status: 401, headers: { 'www-authenticate': 'Basic realm="forge"' } }
    if (url.href.includes('git-receive-pack') && forge.lacks.includes('contents=write'))
      return {
        status: 403,
        headers: { 'content-type': 'text/plain' },
        body: Buffer.from('Write access to repository not granted.'),
      }
    const rejection =
      url.pathname.endsWith('git-receive-pack') &&
      PUSH.test(content.toString('latin1', 0, 400)) &&
      forge.rejectPush?.()
    if (rejection) return rejectPush(content, rejection)
    if (/ls-refs/.test(content) && !/ref-prefix/.test(content)) forge.wholeListings += 1
    const env = {
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_PROTOCOL: headers['git-protocol'],
      REQUEST_METHOD: method,
      PATH_INFO: url.pathname.replace(/(\.git)?\/(info|git-)/, '.git/$2'),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers['content-type'],
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
    }
    const output = Buffer.from(
      (
        await execa('git', ['http-backend'], {
          env,
          input: content,
          encoding: 'buffer',
          stripFinalNewline: false,
          reject: false,
        })
      ).stdout,
    )
    const end = output.indexOf('\r\n\r\n')
    const { Status = '200', ...rest } = Object.fromEntries(
      String(output.subarray(0, end))
        .split('\r\n')
        .map((line) => line.split(': ')),
    )
    return { status: Number.parseInt(Status, 10), headers: rest, body: output.subarray(end + 4) }
  }

  async function answer(incoming) {
    const { method, headers } = incoming
    const request = {
      method,
      headers,
      url: new URL(incoming.url, forge.url),
      content: await buffer(incoming),
    }
    const { pathname } = request.url
    if (forge.outage) return refusal(503, 'Service Unavailable')
    const isGit = /^\/owner\/[^/]+\/(info\/refs|git-\w+-pack)$/.test(pathname)
    const repository = repositories.get(/\/owner\/([^/.]+)/.exec(pathname)?.[1])
    const reply = isGit
      ? await answerGit(request)
      : await answerApi(request, repository, forge).catch((thrown) =>
          thrown.status ? thrown : Promise.reject(thrown),
        )
    const [, old, now, ref] = PUSH.exec(request.content.toString('latin1', 0, 400)) ?? []
    if (ref && repository) repository.stored.rules.pushedAt = new Date().toISOString()
    const push = ref && `${/^0+$/.test(old) ? 'create' : /^0+$/.test(now) ? 'delete' : 'move'} ${ref}`
    const call = {
      name: isGit ? push : `${method} ${pathname.replace(/^.*\/owner\/[^/]+/, '')}`,
      status: reply.status,
      text: isGit ? '' : String(request.content),
    }
    if (!call.name) return reply
    forge.calls.push(call)
    return (method !== 'GET' && reply.status < 300 && (await forge.afterWrite?.(call))) || reply
  }

  const server = createServer(async (incoming, outgoing) => {
    const { status, headers, body, isCutOff } = await answer(incoming).catch((error) => {
      if (incoming.complete) forge.faults.push(`${incoming.method} ${incoming.url}: ${error.message}`)
      return refusal(500, 'Server Error')
    })
    const isJson = body !== undefined && !Buffer.isBuffer(body)
    outgoing.writeHead(status, {
      ...(isJson && { 'content-type': 'application/json; charset=utf-8' }),
      ...headers,
    })
    if (isCutOff) return outgoing.write(JSON.stringify(body).slice(0, 1), () => outgoing.destroy())
    outgoing.end(isJson ? JSON.stringify(body) : body)
  })
  const url = await listen(server)
  const forge = {
    url,
    token: FORGE_TOKEN,
    config: {
      kind,
      url,
      tokenEnv: 'TEST_FORGE_TOKEN',
      pollSeconds: 0.5,
      readsPerMinute: null,
      writeLimits: [],
      pullRequestLimits: [],
      pushLimits: [],
    },
    env: { TEST_FORGE_TOKEN: FORGE_TOKEN },
    calls: [],
    faults: [],
    outage: false,
    /** The permissions that its token does not have. */
    lacks: [],
    /** How often git has downloaded every ref. */
    wholeListings: 0,
    accepts: (token) => token === forge.token,
    repositories,
    afterWrite: undefined,
    async makeRepository(options) {
      const name = `repo-${repositories.size + 1}`
      repositories.set(name, undefined)
      const repository = await makeFakeRepository(
        join(folder, `owner/${name}.git`),
        `${url}/owner/${name}.git`,
        options,
      )
      repositories.set(name, repository)
      return repository
    },
    async stop() {
      await hangUp(server)
      await rm(folder, { recursive: true, force: true, maxRetries: 3 })
    },
  }
  return forge
}
