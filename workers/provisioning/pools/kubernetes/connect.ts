import { existsSync } from 'node:fs'
import { delimiter } from 'node:path'
import type { KubeConfig, Middleware } from '@kubernetes/client-node'
import type { KubernetesPool } from '../../../../shared/config/pools.ts'
import { suggest } from '../../../../shared/contracts/parse.ts'
import { messageOf } from '../../../../shared/errors/errors.ts'
import { CloudError } from '../contract/cloud-error.ts'

export type Connection = Pick<KubernetesPool, 'namespace' | 'kubeconfig' | 'context' | 'timeoutSeconds'>

/** Where the client goes when it has found no credentials at all. */
const LAST_RESORT = 'http://localhost:8080'

/** The official client, which is large, and so is loaded only for a pool that needs it. */
export async function connect({ kubeconfig, context, timeoutSeconds }: Connection, env: NodeJS.ProcessEnv) {
  const { AuthorizationV1Api, CoreV1Api, createConfiguration, KubeConfig, ServerConfiguration } =
    await import('@kubernetes/client-node')
  const files = kubeconfig ? [kubeconfig] : (env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [])
  const config = new KubeConfig()
  try {
    // As with kubectl, some files of a list may be missing, and the first entry of a name wins.
    const present = files.filter((file) => existsSync(file))
    const all = (present.length > 0 ? present : files).map((file) => {
      const one = new KubeConfig()
      one.loadFromFile(file)
      return one
    })
    if (all.length === 0) config.loadFromDefault()
    else
      config.loadFromOptions({
        clusters: all.flatMap(({ clusters }) => clusters),
        users: all.flatMap(({ users }) => users),
        contexts: all.flatMap(({ contexts }) => contexts),
        currentContext: all.find(({ currentContext }) => currentContext)?.currentContext ?? '',
      })
  } catch (error) {
    // The rest of a YAML error quotes the file, keys and all.
    const [cause] = messageOf(error).split('\n')
    throw refuse(`The kubeconfig ${files.join(delimiter)} cannot be read: ${cause}`)
  }
  const server = chooseContext(config, context)
  const timeLimit: Middleware = {
    async pre(request) {
      request.setSignal(AbortSignal.timeout(timeoutSeconds * 1000))
      return request
    },
    post: async (response) => response,
  }
  const settings = createConfiguration({
    baseServer: new ServerConfiguration(server, {}),
    authMethods: { default: config },
    promiseMiddleware: [timeLimit],
  })
  return { server, core: new CoreV1Api(settings), authorization: new AuthorizationV1Api(settings) }
}
export type Clients = Awaited<ReturnType<typeof connect>>

const refuse = (message: string) => new CloudError('cloud_refused', message)

function chooseContext(config: KubeConfig, context: string | undefined): string {
  if (config.currentContext === 'loaded-context' && config.getCurrentCluster()?.server === LAST_RESORT)
    throw refuse('There is no kubeconfig, and this is no Pod with a service account. Set "kubeconfig".')
  const names = config.getContexts().map(({ name }) => name)
  if (context && !names.includes(context))
    throw refuse(`The kubeconfig has no context "${context}"${suggest(context, names)}`)
  if (context) config.setCurrentContext(context)
  const server = config.getCurrentCluster()?.server
  if (!server) throw refuse('The kubeconfig has no current context with a cluster. Set "context".')
  return server
}
