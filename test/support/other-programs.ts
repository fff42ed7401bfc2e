import { findOnPath } from '../../cli/services/executables.ts'

export const actionlintPath = process.env.ACTIONLINT || (await findOnPath('actionlint', process.env))
export const pgbouncerPath = process.env.PGBOUNCER || (await findOnPath('pgbouncer', process.env))

const KUBERNETES = ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl', 'etcd']
export const kubernetesPaths = Object.fromEntries(
  await Promise.all(KUBERNETES.map(async (name) => [name, await findOnPath(name, process.env)])),
)
/** The first of those that is not on PATH. */
export const missingForKubernetes = KUBERNETES.find((name) => !kubernetesPaths[name])
