import { randomUUID } from 'node:crypto'
import { copyFile, mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { parse } from 'yaml'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { cacheFolder } from '../../cli/services/program-cache.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { PERMISSIONS } from '../../workers/provisioning/pools/kubernetes/checks.ts'
import { sh } from '../support/api.ts'
import { startCloudFleet } from '../support/cloud/fleet.ts'
import { NAMESPACE, startKubernetes } from '../support/cloud/kubernetes.ts'
import { steadyPort } from '../support/cluster.ts'
import { missingForKubernetes } from '../support/other-programs.ts'
import { OXFLEET, startProcess } from '../support/processes.ts'
import { hasSandbox } from '../support/project.ts'
import { turns, write } from '../support/provider.ts'
import { until } from '../support/until.ts'
import { cancelAndKill, evictAndResume, limitPods, runUnderQuota } from './drills.ts'
import { itStopsWhenUnpaid } from './paid-time.ts'

describe.skipIf(missingForKubernetes)('a kubernetes pool', () => {
  let fleet, api, cloud
  beforeAll(async () => {
    fleet = await startCloudFleet(startKubernetes, { pool: { capabilities: ['$(OXFLEET_TOKEN)'] } })
    ;({ api, cloud } = fleet)
  })
  afterEach(async () => {
    await fleet.assertNothingLeaks().finally(cloud.reset)
    await fleet.sql`update regions set block = null, blocked_until = null, strikes = 0`
  })
  afterAll(() => fleet.close())

  const quick = () => api.dispatch({ tasks: [sh('work', 'touch done')] })
  const blockerOf = async (id, resource) =>
    (await api.childrenWhen(id, ([child]) => child.blockedBy?.resource === resource))[0].blockedBy
  const cancel = (id) => api.post(`/chat/dispatches/${id}/cancel`).then(() => api.finished(id))
  const enforce = (level) =>
    cloud.kubectl(
      'label',
      '--overwrite',
      'namespace',
      NAMESPACE,
      `pod-security.kubernetes.io/enforce=${level}`,
    )
  const quotaOf = async (name) =>
    (await api.get('/fleet/quota')).items.find(({ resource }) => resource === name)

  it('runs OpenCode in a Pod that has no service account token, and whose join token is in a Secret and good once', async () => {
    fleet.provider.script = turns(write('hello.txt', 'From a Pod'))
    const { id } = await api.dispatch({ tasks: [{ id: 'greet', prompt: 'Greet.' }] })
    const [host] = await until(async () =>
      ((items) => items.length > 0 && items)((await api.get('/fleet/hosts')).items),
    )
    const [[pod], [secret]] = [cloud.made, await cloud.list('secrets')]
    const token = Buffer.from(secret.data.token, 'base64').toString()
    const joining = { id: randomUUID(), replaces: null, name: 'thief', sandboxProblem: null }
    const again = await api.request('POST', '/hosts/join', joining, { authorization: `Bearer ${token}` })
    expect([again.status, host.name]).toEqual([401, pod.metadata.name])
    expect(host.capabilities).toContain('$(OXFLEET_TOKEN)')
    expect(JSON.stringify(pod)).not.toContain(token)
    expect(pod.spec.volumes).toEqual([{ name: 'data', emptyDir: {} }])
    expect(fleet.repo.read((await api.finished(id)).child, 'hello.txt')).toBe('From a Pod')
  })

  describe('under ResourceQuotas', () => {
    it('blocks those that do not fit on the exact resource, and starts them by itself', async () => {
      expect(await runUnderQuota(fleet, limitPods(fleet, 'requests.cpu', 2), 5)).toEqual({
        machines: 2,
        blocked: 3,
      })
    })

    it('counts what a LimitRange adds to a Pod, and no quota that is for other Pods', async () => {
      const limits = [{ type: 'Container', default: { cpu: '2' } }]
      await cloud.call('POST', 'limitranges', { metadata: { name: 'defaults' }, spec: { limits } })
      await cloud.limit({ pods: '0' }, 'services', { scopes: ['NotTerminating'] })
      await cloud.limit({ 'limits.cpu': '3' })
      await until(() => quotaOf('limits.cpu'))
      const { open, tasks } = fleet.heldTasks(2)
      const { id } = await api.dispatch({ tasks })
      const [, second] = await api.childrenWhen(id, ([first]) => first.state === 'running')
      expect(second.blockedBy).toMatchObject({
        ...{ code: 'cloud_quota', resource: 'limits.cpu', limit: 3, used: 2, needed: 2 },
        message: '2 of 3 limits.cpu in oxfleet-hosts/team are in use, and a Pod needs 2.',
      })
      open()
      expect([(await api.finished(id)).dispatch.state, cloud.failures]).toEqual(['completed', []])
    })

    it('takes its Pod back when others have taken the last Secret since the quota was read', async () => {
      await cloud.limit({ secrets: '1' })
      await until(() => quotaOf('secrets'))
      cloud.after = async ({ isCreate }) => {
        if (!isCreate) return
        cloud.after = undefined
        await cloud.call('POST', 'secrets', { metadata: { name: 'theirs' } })
      }
      const { id } = await quick()
      expect(await blockerOf(id, 'secrets')).toMatchObject({
        code: 'cloud_quota',
        limit: 1,
        used: 1,
        needed: 1,
      })
      expect(await cloud.leftovers()).toEqual(['theirs'])
      await cloud.call('DELETE', 'secrets/theirs')
      expect((await api.finished(id)).child).toMatchObject({ state: 'completed', attempt: 1 })
    })
  })

  describe('a Pod that cannot start', () => {
    it("gives the scheduler's words, waits for a node at no cost, and is then used", async () => {
      await cloud.kubelet.taint([{ key: 'gpu', effect: 'NoSchedule' }])
      const { id } = await quick()
      expect(await blockerOf(id, 'unschedulable')).toMatchObject({
        code: 'cloud_capacity',
        message: expect.stringMatching(
          /no node to run on.*0\/1 nodes are available: 1 node\(s\) had untolerated taint/,
        ),
        retryAt: expect.any(String),
      })
      await fleet.age('100 seconds')
      await until(async () => Date.now() - Date.parse((await fleet.machines())[0].createdAt) < 50_000)
      await cloud.kubelet.taint([])
      expect((await api.finished(id)).child).toMatchObject({ state: 'completed', attempt: 1 })
      expect(cloud.made).toHaveLength(1)
    })

    it("gives the kubelet's words for an image, needs a person after joinSeconds, and goes with a cancel", async () => {
      cloud.kubelet.images = []
      const { id } = await quick()
      expect((await blockerOf(id, 'image_unavailable')).message).toMatch(
        /oxfleet:1 cannot be pulled.*not found/,
      )
      await fleet.sql`update machines set confirmed_at = confirmed_at - interval '11 minutes' where gone_at is null`
      await until(async () => cloud.made.length === 2 && (await fleet.machines())[0]?.stall)
      expect((await blockerOf(id, 'image_unavailable')).retryAt).toBeNull()
      expect((await cancel(id)).child.state).toBe('cancelled')
    })

    it("gives the host's last words", async () => {
      cloud.kubelet.env = { OXFLEET_LOG_LEVEL: 'loud' }
      const { id } = await quick()
      expect((await blockerOf(id, 'never_joined')).message).toMatch(/exited with 2.*OXFLEET_LOG_LEVEL/)
      cloud.kubelet.env = {}
      expect((await api.finished(id)).dispatch.state).toBe('completed')
    })

    it.skipIf(!hasSandbox)('gives the words of Pod Security, and doctor says how to allow it', async () => {
      await enforce('baseline')
      onTestFinished(() => enforce('privileged'))
      const { id } = await quick()
      expect(await blockerOf(id, 'cloud_refused')).toMatchObject({
        message: expect.stringMatching(/violates PodSecurity.*seccompProfile/),
        retryAt: null,
      })
      await cancel(id)
      expect((await fleet.cli('doctor')).stdout).toContain(
        'kubectl label --overwrite namespace oxfleet-hosts',
      )
    })
  })

  it('resumes a child after each kind of eviction, and after its node is lost', async () => {
    expect(await evictAndResume(fleet)).toMatchObject({ machines: 4 })
  })

  it('leaves no Pod or Secret after a cancel and killed workers', async () => {
    expect(await cancelAndKill(fleet, 2)).toMatchObject({ machines: 2, leftovers: 0 })
  })

  describe('a Pod that is not paid for', () => {
    itStopsWhenUnpaid(() => fleet, {
      hasWarned: (cloud, pod) =>
        cloud.kubelet.containerOf(pod).stdout.includes('the paid time is running out'),
      hasStopped: (cloud, pod) => cloud.kubelet.containerOf(pod).hasEnded,
    })
  })

  it("deletes this installation's orphans, and nothing else", async () => {
    const [[{ id: ours }], machine] = [await fleet.sql`select id from installation`, randomUUID()]
    const labels = { 'oxfleet-installation': ours, 'oxfleet-machine': machine }
    await cloud.plant('a-copy-of-ours', labels)
    await cloud.plant(`oxfleet-${machine.replaceAll('-', '').slice(0, 20)}`, labels)
    await until(async () => (await cloud.leftovers()).length < 2)
    expect(await cloud.leftovers()).toEqual(['a-copy-of-ours'])
    await cloud.reset()
  })

  it('goes on with a moved kubeconfig, and keeps a Pod that waits for a node beside a pool that is full', async () => {
    const { open, tasks } = fleet.heldTasks(2)
    const roles = [...fleet.workers, ...fleet.apis]
    async function restartWith(pools) {
      for (const role of roles) await role.stop()
      await fleet.configure({ publicUrl: api.url, pools })
      await Promise.all(roles.map((role) => role.start()))
    }
    const [before, after] = ['before', 'after'].map((name) => join(fleet.folder, name))
    const poolsIn = (kubeconfig) => [
      cloud.pool({ kubeconfig, maxPods: 1 }),
      cloud.pool({ kubeconfig, name: 'big', nodeSelector: { size: 'big' } }),
    ]
    await copyFile(cloud.env.KUBECONFIG, before)
    await restartWith(poolsIn(before))
    const { id } = await api.dispatch({ tasks })
    const [, second] = await api.childrenWhen(
      id,
      ([first, second]) => first.state === 'running' && second.blockedBy,
    )
    expect(second.blockedBy.message).toMatch(/no node to run on.*"cloud" may have 1 Pod,/)
    const awaited = () =>
      fleet.sql`select from machines where awaited_at > confirmed_at + interval '12 seconds' and gone_at is null`
    await until(async () => (await awaited()).length > 0)
    expect(cloud.made).toHaveLength(2)

    await rename(before, after)
    await restartWith(poolsIn(after))
    open()
    expect((await api.finished(id)).dispatch.state).toBe('completed')
    await fleet.assertNothingLeaks()
    await restartWith([cloud.pool()])
  })

  describe('oxfleet doctor', () => {
    const failuresOf = ({ stdout }) =>
      JSON.parse(stdout).findings.flatMap(({ isFine, part, text }) => (isFine ? [] : `${part}: ${text}`))
    const examine = async (env) => failuresOf(await fleet.start(['doctor', '--json'], env).ended)

    it('prints the quota, checks the permissions, and tries the image in a Pod', async () => {
      await cloud.limit({ pods: '10', memory: '6Gi' })
      const { code, stdout } = await fleet.cli('doctor')
      expect(stdout).toContain('Room for 4 more Pods, with 4 slots; memory binds.')
      expect(stdout).toMatch(/memory +oxfleet-hosts\/team +6Gi +0 +0 +1536Mi +4\n/)
      expect(stdout).toMatch(/A Pod ran \S+oxfleet:1.* and reached http/)
      expect([code, cloud.made.length]).toEqual([0, 1])
    })

    it('names missing permissions, a missing kubeconfig, and an image that cannot be pulled', async () => {
      const [lacking, missing] = [await cloud.kubeconfigOf('default'), join(fleet.folder, 'none')]
      expect((await examine({ KUBECONFIG: lacking })).join()).toMatch(
        /may not: create pods, .*list resourcequotas/,
      )
      expect((await examine({ KUBECONFIG: missing })).join()).toContain(`${missing} cannot be read`)
      cloud.kubelet.images = []
      expect(await examine()).toEqual([
        expect.stringMatching(/^Pool cloud: Pods: The image .* cannot be pulled/),
      ])
    })

    it('reads a list of kubeconfigs as kubectl does, and only warns of a full quota', async () => {
      await cloud.plant('theirs')
      await cloud.limit({ pods: '1' })
      const { KUBECONFIG: file } = cloud.env
      expect(await examine({ KUBECONFIG: [join(fleet.folder, 'none'), file, file].join(delimiter) })).toEqual(
        [],
      )
      await cloud.reset()
    })

    it('blames a credential plugin that fails, and not the cluster', async () => {
      const config = JSON.parse(await readFile(cloud.env.KUBECONFIG, 'utf8'))
      config.users[0].user = { exec: { command: 'sh', args: ['-c', 'echo Token has expired >&2; exit 1'] } }
      await writeFile(join(fleet.folder, 'expired'), JSON.stringify(config))
      const [failure] = await examine({ KUBECONFIG: join(fleet.folder, 'expired') })
      expect(failure).toMatch(/their plugin failed: Token has expired/)
    })

    it.skipIf(!hasSandbox)('says so when a Pod has no sandbox', async () => {
      const bin = join(fleet.folder, 'bin')
      const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo bubblewrap 0.8.0\necho "bwrap: Can't mount proc" >&2; exit 1`
      await mkdir(bin)
      await writeFile(join(bin, 'bwrap'), script, { mode: 0o755 })
      cloud.kubelet.env = { PATH: bin + delimiter + process.env.PATH, KUBERNETES_SERVICE_HOST: '127.0.0.1' }
      expect(await examine()).toEqual([expect.stringMatching(/Can't mount proc[\s\S]*privileged: true/)])
    })

    it('finds out whether publicUrl leads here while no server runs', async () => {
      await fleet.apis[0].stop()
      const [port, other] = [new URL(api.url).port, String(await steadyPort())]
      expect(failuresOf(await fleet.cli('doctor', '--json', '--port', port))).toEqual([])
      expect(failuresOf(await fleet.cli('doctor', '--json', '--port', other))).toEqual([
        expect.stringMatching(/^publicUrl: .*cannot be reached/),
        expect.stringMatching(/^Pool cloud: Pods: [\s\S]*cannot be reached/),
      ])
      await fleet.apis[0].start()
    })

    it.skipIf(process.getuid() !== 0)(
      "takes a Pod's own credentials where there is no kubeconfig",
      async () => {
        const account = join(fleet.folder, 'account')
        await mkdir(account)
        await copyFile(cloud.caFile, join(account, 'ca.crt'))
        await writeFile(join(account, 'token'), await cloud.tokenOf('provisioning'))
        const at = '/var/run/secrets/kubernetes.io/serviceaccount'
        const mount = `mount -t tmpfs none /var/run/ && mkdir -p ${at} && cp "$0"/* ${at} && exec "$@"`
        const { hostname, port } = new URL(cloud.server)
        const env = {
          ...fleet.env,
          KUBECONFIG: '',
          HOME: account,
          OXFLEET_CACHE_DIR: cacheFolder(process.env),
        }
        const { stdout } = await startProcess(
          ['unshare', '--mount', 'sh', '-c', mount, account, process.execPath, OXFLEET, 'doctor'],
          {
            cwd: fleet.folder,
            env: { ...env, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
          },
        ).ended
        expect(stdout).toContain(`at ${cloud.server}, these credentials may do all that the pool does`)
      },
    )
  })

  describe('the manifests', () => {
    const listRoles = async () => (await cloud.call('GET', '/api/v1/namespaces/oxfleet/pods')).items

    it('give each role a restricted Pod, and only provisioning a token', async () => {
      const pods = await until(async () => ((pods) => pods.length === 5 && pods)(await listRoles()))
      const withToken = pods.filter(({ spec }) => spec.volumes.some(({ projected }) => projected))
      expect(withToken.map(({ spec }) => spec.serviceAccountName)).toEqual(['provisioning'])
      expect(cloud.applied.stderr).toBe('')
    })

    it('grant what the driver asks for, and no more', async () => {
      const { rules } = await cloud.call(
        'GET',
        `/apis/rbac.authorization.k8s.io/v1/namespaces/${NAMESPACE}/roles/oxfleet-provisioning`,
      )
      expect(Object.fromEntries(rules.map(({ resources, verbs }) => [resources, verbs]))).toEqual(PERMISSIONS)
    })

    it('have a config that is read, and arguments and probes that work', async () => {
      resolveConfig(parse(await readFile(packagePath('kubernetes/oxfleet.yaml'), 'utf8')), {})
      for (const { spec } of await listRoles()) {
        const [{ name, args, ports, readinessProbe, livenessProbe }] = spec.containers
        const port = String(await steadyPort())
        const moves = { '0.0.0.0': '127.0.0.1', [ports[0].containerPort]: port }
        const role = fleet.start([...args.map((arg) => moves[arg] ?? arg), '--data', name], fleet.urls)
        await role.printed(/is ready/)
        for (const { httpGet } of [readinessProbe, livenessProbe])
          expect((await fetch(`http://127.0.0.1:${port}${httpGet.path}`)).status).toBe(200)
        expect((await role.stop()).code).toBe(0)
      }
    })
  })
})
