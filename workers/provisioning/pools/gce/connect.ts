import type { AuthClient } from 'google-auth-library'
import type { GcePool } from '../../../../shared/config/pools.ts'
import { messageOf } from '../../../../shared/errors/errors.ts'
import { CloudError } from '../contract/cloud-error.ts'

export type Connection = Pick<GcePool, 'project' | 'apiEndpoint' | 'accessTokenEnv' | 'timeoutSeconds'>

/** Google's clients, which take seconds to load, and so are loaded only for a pool that needs them. */
export async function connect(connection: Connection, env: NodeJS.ProcessEnv) {
  const authClient = await authenticate(connection, env)
  // The clients ignore a call's own timeout.
  authClient.transporter.defaults.timeout = connection.timeoutSeconds * 1000
  const url = connection.apiEndpoint ? new URL(connection.apiEndpoint) : undefined
  const isPlain = url?.protocol === 'http:'
  // A port inside `apiEndpoint` would lose to the default one.
  const endpoint = url && {
    apiEndpoint: url.hostname,
    port: Number(url.port) || (isPlain ? 80 : 443),
    protocol: isPlain ? 'http' : 'https',
  }
  const options = { ...endpoint, authClient, fallback: true }
  const [instances, operations, regions, projects, machineTypes, images] = await Promise.all([
    import('@google-cloud/compute/build/src/v1/instances_client.js'),
    import('@google-cloud/compute/build/src/v1/zone_operations_client.js'),
    import('@google-cloud/compute/build/src/v1/regions_client.js'),
    import('@google-cloud/compute/build/src/v1/projects_client.js'),
    import('@google-cloud/compute/build/src/v1/machine_types_client.js'),
    import('@google-cloud/compute/build/src/v1/images_client.js'),
  ])
  return {
    instances: new instances.InstancesClient(options),
    operations: new operations.ZoneOperationsClient(options),
    regions: new regions.RegionsClient(options),
    projects: new projects.ProjectsClient(options),
    machineTypes: new machineTypes.MachineTypesClient(options),
    images: new images.ImagesClient(options),
    isPerson: authClient instanceof (await import('google-auth-library')).UserRefreshClient,
  }
}
export type Clients = Awaited<ReturnType<typeof connect>>

/** Left to find credentials by itself, a client that finds none rejects a promise that nobody can catch. */
async function authenticate(
  { accessTokenEnv, apiEndpoint }: Connection,
  env: NodeJS.ProcessEnv,
): Promise<AuthClient> {
  const { GoogleAuth, OAuth2Client, PassThroughClient } = await import('google-auth-library')
  if (accessTokenEnv) {
    const token = env[accessTokenEnv]?.trim()
    if (!token)
      throw new CloudError(
        'cloud_refused',
        `The pool takes its access token from ${accessTokenEnv}, which is not set.`,
      )
    return new OAuth2Client({ credentials: { access_token: token } })
  }
  // Google's credentials never travel in the clear.
  if (apiEndpoint?.startsWith('http:')) return new PassThroughClient()
  const scopes = ['https://www.googleapis.com/auth/compute']
  return new GoogleAuth({ scopes, keyFilename: env.GOOGLE_APPLICATION_CREDENTIALS || undefined })
    .getClient()
    .catch((error) => {
      throw new CloudError('cloud_refused', `There are no Google credentials: ${messageOf(error)}`)
    })
}
