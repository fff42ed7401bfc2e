import type { V1Pod, V1Secret, V1SecurityContext } from '@kubernetes/client-node'
import type { KubernetesPool } from '../../../../shared/config/pools.ts'
import { type Installation, labelsOf, type MachineRef } from '../contract/driver.ts'

export const CONTAINER = 'host'
/** The image's `node`. */
const USER = 1000
/** A host takes up to 30 seconds to save its work. */
const GRACE_SECONDS = 45

/** Whether the sandbox gets what it needs through a user namespace around the Pod. */
export const needsUserNamespace = ({ privileged }: KubernetesPool, { sandbox }: Installation): boolean =>
  sandbox !== 'none' && !privileged

/** Bubblewrap makes namespaces and mounts a /proc, which a runtime's default profiles and masked paths forbid. */
function securityOf(pool: KubernetesPool, installation: Installation): V1SecurityContext {
  if (pool.privileged) return { privileged: true }
  const least = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } }
  if (!needsUserNamespace(pool, installation)) return { ...least, seccompProfile: { type: 'RuntimeDefault' } }
  const unconfined = { type: 'Unconfined' }
  return { ...least, seccompProfile: unconfined, appArmorProfile: unconfined, procMount: 'Unmasked' }
}

/** Kubernetes would put a variable's value in place of `$(NAME)`. */
const asArgument = (text: string): string => text.replaceAll('$', '$$$$')

/** A Pod that runs `oxfleet host` with these `flags`, once. */
export function toPod(
  pool: KubernetesPool,
  installation: Installation,
  { id, name }: Pick<MachineRef, 'id' | 'name'>,
  flags: readonly string[],
  secret?: string,
): V1Pod {
  const { image, resources, annotations, nodeSelector, tolerations, priorityClassName, runtimeClassName } =
    pool
  const labels = { ...pool.labels, 'app.kubernetes.io/name': 'oxfleet-host', ...labelsOf(installation, id) }
  const args = ['host', '--join', installation.publicUrl, '--data', '/data/host', ...flags]
  return {
    metadata: { name, labels, annotations },
    spec: {
      ...{ nodeSelector, tolerations, priorityClassName, runtimeClassName },
      imagePullSecrets: pool.imagePullSecrets.map((name) => ({ name })),
      restartPolicy: 'Never',
      activeDeadlineSeconds: pool.maxRunSeconds,
      terminationGracePeriodSeconds: GRACE_SECONDS,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      hostUsers: needsUserNamespace(pool, installation) ? false : undefined,
      securityContext: { runAsNonRoot: true, runAsUser: USER, runAsGroup: USER },
      volumes: [{ name: 'data', emptyDir: {} }],
      containers: [
        {
          ...{ name: CONTAINER, image, resources },
          args: args.map(asArgument),
          env: secret
            ? [{ name: 'OXFLEET_TOKEN', valueFrom: { secretKeyRef: { name: secret, key: 'token' } } }]
            : [],
          securityContext: securityOf(pool, installation),
          volumeMounts: [{ name: 'data', mountPath: '/data' }],
          // So that a Pod's status says why it failed, and no right to read logs is needed.
          terminationMessagePolicy: 'FallbackToLogsOnError',
        },
      ],
    },
  }
}

export const toHostPod = (
  pool: KubernetesPool,
  installation: Installation,
  machine: Pick<MachineRef, 'id' | 'name'>,
) =>
  toPod(
    pool,
    installation,
    machine,
    ['--while-paid', ...pool.capabilities.map((name) => `--capability=${name}`)],
    machine.name,
  )

/** The Pod owns it, so the cluster deletes it along with the Pod, and no right to read or delete Secrets is needed. */
export function toSecret({ metadata }: V1Pod, token: string): V1Secret {
  const { name = '', uid = '', labels } = metadata ?? {}
  return {
    metadata: { name, labels, ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name, uid }] },
    immutable: true,
    stringData: { token },
  }
}
