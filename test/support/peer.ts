import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { until } from './until.ts'

const env = {
  no_proxy: '*',
  GIT_CONFIG_GLOBAL: '/dev/null',
  ...Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((who) => [
      [`GIT_${who}_NAME`, 'Peer'],
      [`GIT_${who}_EMAIL`, 'peer@localhost'],
    ]),
  ),
}

/** Follows a grant's own instructions in a new clone, with `script` as the work. Gives the result to return. */
export async function workGrant(folder, { instructions, packet, packetDigest }, script) {
  const [fetch, upload] = instructions.split('\n').filter((line) => line.startsWith('git '))
  const cwd = await mkdtemp(join(folder, 'peer-'))
  const run = async (command) => (await execa('sh', ['-ec', command], { cwd, env })).stdout
  const summary = await run(`git init -q; ${fetch}; ${script}`)
  const result = {
    packetDigest,
    workspace: packet.evidenceBoundary.workspace,
    effects: packet.authority.effects,
    summary,
  }
  if (!upload) return result
  const commit = await run('git add -A; git commit -qm Work; git rev-parse HEAD')
  return { ...result, commit, ...JSON.parse(await run(upload)) }
}

export async function registerPeer({ api, folder }, name, more = {}) {
  const { id, token } = await api.post('/fleet/tokens', { kind: 'peer', name, ...more })
  const request = (method, path, body) =>
    api.request(method, path, body, { authorization: `Bearer ${token}` })
  const post = async (path, body) => (await request('POST', `/peers/${path}`, body)).body
  const peer = {
    ...{ id, name, token, request, post },
    get: async (path) => (await request('GET', path)).body,
    claim: (child, body) => post(`tasks/${child.id}/claim`, body),
    claimWhenOpen: (child, body) =>
      until(() => peer.claim(child, body).then((grant) => grant.leaseId && grant)),
    /** Claims, works and returns, and gives the lease once it has been judged. */
    async work(child, script, changes) {
      const grant = await peer.claimWhenOpen(child)
      await post(`leases/${grant.leaseId}/result`, {
        ...(await workGrant(folder, grant, script)),
        ...changes,
      })
      const judged = await until(() =>
        peer.get(`/peers/leases/${grant.leaseId}`).then((lease) => lease.evidence && lease),
      )
      return { ...grant, ...judged }
    },
  }
  return peer
}
