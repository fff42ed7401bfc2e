import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { mkdtemp, readFile, writeFile } from 'node:fs/promises'
import { createServer } from 'node:https'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { execa } from 'execa'
import { Agent, request } from 'undici'
import { removeFolder } from '../../../host/sandbox/folders.ts'
import { hangUp, listen } from '../../../shared/http/server.ts'
import { packagePath } from '../../../shared/runtime/package-root.ts'
import { steadyPort } from '../cluster.ts'
import { kubernetesPaths } from '../other-programs.ts'
import { startProcess } from '../processes.ts'
import { until } from '../until.ts'
import { IMAGE, startKubelet } from './kubelet.ts'

export const NAMESPACE = 'oxfleet-hosts'
const CONTROLLERS = 'resourcequota,garbagecollector,serviceaccount,deployment,replicaset'

/**
 * A real API server, scheduler and controllers, with the manifests of `kubernetes/` applied and one node, whose kubelet is played.
 * The pool has only the manifests' role. It comes in by a door at which a test can set `before(call)`, which may give
 * "drop" to lose the request, and `after(call)`, which may give "drop" to lose the answer.
 */
export async function startKubernetes() {
  const folder = await mkdtemp(join(tmpdir(), 'oxfleet-kubernetes-'))
  const started = []
  const stop = async () => {
    for (const part of started.toReversed()) await part.stop('SIGKILL')
    await removeFolder(folder)
  }
  try {
    return Object.assign(await start(folder, started), { stop })
  } catch (error) {
    await stop()
    throw error
  }
}

async function start(folder, started) {
  const run = (name, flags) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)
    started.push(startProcess([kubernetesPaths[name], ...args], { cwd: folder }))
    return started.at(-1)
  }
  const [etcd, peers] = [await steadyPort(), await steadyPort()].map((port) => `http://127.0.0.1:${port}`)
  const [port, adminToken] = [await steadyPort(), randomUUID()]
  const server = `https://127.0.0.1:${port}`
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  await writeFile(join(folder, 'sa.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }))
  await writeFile(join(folder, 'tokens.csv'), `${adminToken},admin,admin,system:masters\n`)
  run('etcd', {
    ...{ 'data-dir': 'etcd', 'listen-client-urls': etcd, 'advertise-client-urls': etcd },
    ...{
      'listen-peer-urls': peers,
      'initial-advertise-peer-urls': peers,
      'initial-cluster': `default=${peers}`,
    },
  })
  const apiServer = run('kube-apiserver', {
    ...{ 'etcd-servers': etcd, 'bind-address': '127.0.0.1', 'secure-port': port, 'cert-dir': 'certs' },
    ...{ 'advertise-address': '127.0.0.1', 'endpoint-reconciler-type': 'none', 'allow-privileged': true },
    ...{ 'token-auth-file': 'tokens.csv', 'authorization-mode': 'RBAC', 'service-account-issuer': server },
    ...{ 'service-account-key-file': 'sa.key', 'service-account-signing-key-file': 'sa.key' },
    'service-cluster-ip-range': '10.0.0.0/24',
  })
  const caFile = join(folder, 'certs/apiserver.crt')
  const key = await until(() => readFile(join(folder, 'certs/apiserver.key'), 'utf8'))
  const cert = await readFile(caFile, 'utf8')
  const dispatcher = new Agent({ connect: { ca: cert } })
  started.push({ stop: () => dispatcher.destroy() })

  /** As an administrator. A path with no leading slash is in the hosts' namespace. What does not exist is undefined. */
  async function call(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'
    const url = server + (path.startsWith('/') ? path : `/api/v1/namespaces/${NAMESPACE}/${path}`)
    const headers = { authorization: `Bearer ${adminToken}`, 'content-type': type }
    const response = await request(url, { method, headers, body: body && JSON.stringify(body), dispatcher })
    const text = await response.body.text()
    if (response.statusCode === 404) return undefined
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${text}`)
    return text === 'ok' ? text : JSON.parse(text)
  }
  await until(() => apiServer.hasEnded || call('GET', '/readyz'))
  if (apiServer.hasEnded) throw new Error(apiServer.stderr)

  async function writeKubeconfig(name, server, token) {
    const clusters = [{ name, cluster: { server, 'certificate-authority': caFile } }]
    const contexts = [{ name, context: { cluster: name, user: name } }]
    const config = { clusters, contexts, users: [{ name, user: { token } }], 'current-context': name }
    await writeFile(join(folder, name), JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }))
    return join(folder, name)
  }
  const admin = await writeKubeconfig('admin', server, adminToken)
  const kubectl = (...args) =>
    execa(kubernetesPaths.kubectl, ['--kubeconfig', admin, ...args], { env: { HOME: folder } })
  const asLoner = { kubeconfig: admin, 'leader-elect': false, 'secure-port': 0 }
  run('kube-controller-manager', { ...asLoner, controllers: CONTROLLERS })
  run('kube-scheduler', asLoner)
  const applied = await kubectl('apply', '--validate=strict', '-k', packagePath('kubernetes'))
  await until(() => call('GET', 'serviceaccounts/default'))
  const tokenOf = async (account) =>
    (await kubectl('create', 'token', account, '-n', 'oxfleet', '--duration=24h')).stdout

  const door = createServer({ key, cert }, async (incoming, outgoing) => {
    const { method, url, headers } = incoming
    const seen = { method, url, isCreate: method === 'POST' && url.endsWith('/pods') }
    try {
      const body = await buffer(incoming)
      if ((await kubernetes.before?.(seen)) === 'drop') return outgoing.destroy()
      const passed = { authorization: headers.authorization, 'content-type': headers['content-type'] }
      const answer = await request(server + url, { method, headers: passed, body, dispatcher })
      const text = await answer.body.text()
      if (seen.isCreate && answer.statusCode === 201) kubernetes.made.push(JSON.parse(text))
      else if (seen.isCreate && answer.statusCode === 403) kubernetes.failures.push(JSON.parse(text).message)
      if ((await kubernetes.after?.(seen)) === 'drop') return outgoing.destroy()
      outgoing.writeHead(answer.statusCode, { 'content-type': 'application/json' }).end(text)
    } catch {
      outgoing.destroy()
    }
  })
  const doorUrl = (await listen(door)).replace('http:', 'https:')
  started.push({ stop: () => hangUp(door) })
  const kubelet = await startKubelet(call, folder)
  started.push(kubelet)

  const list = async (kind) => (await call('GET', kind)).items
  const fresh = () => ({ before: undefined, after: undefined, made: [], failures: [] })
  const kubernetes = {
    ...{ ...fresh(), server, caFile, applied, kubelet, call, kubectl, list, tokenOf },
    kubeconfigOf: async (account) => writeKubeconfig(account, doorUrl, await tokenOf(account)),
    env: { KUBECONFIG: await writeKubeconfig('pool', doorUrl, await tokenOf('provisioning')) },
    pool: (more = {}) => ({
      ...{ name: 'cloud', kind: 'kubernetes', namespace: NAMESPACE, image: IMAGE, usdPerHour: 0.06 },
      resources: { requests: { cpu: '100m', memory: '1.5Gi' } },
      // The hosts share this machine with the rest of the tests.
      ...{ refreshSeconds: 0.5, idleSeconds: 2, maxLoadPerCpu: null, ...more },
    }),
    leftovers: async () =>
      [...(await list('pods')), ...(await list('secrets'))].map(({ metadata }) => metadata.name),
    /** Makes a ResourceQuota, and waits for the controller to count its use. */
    async limit(hard, name = 'team', more = {}) {
      await call('POST', 'resourcequotas', { metadata: { name }, spec: { hard, ...more } })
      return until(async () => (await call('GET', `resourcequotas/${name}`)).status.used)
    },
    /** Makes a Pod that is not the pool's, and that the kubelet does not run. */
    plant: (name, labels = {}, resources = {}) =>
      call('POST', 'pods', {
        metadata: { name, labels },
        spec: { schedulerName: 'none', containers: [{ name: 'other', image: 'other', resources }] },
      }),
    async reset() {
      for (const kind of ['resourcequotas', 'limitranges']) await call('DELETE', kind)
      await call('DELETE', 'pods', { gracePeriodSeconds: 0 })
      await kubelet.reset()
      Object.assign(kubernetes, fresh())
    },
  }
  return kubernetes
}
