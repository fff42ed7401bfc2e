import { createAppAuth } from '@octokit/auth-app'
import { request } from '@octokit/request'
import { RequestError } from '@octokit/request-error'
import type { fetch } from 'undici'
import type { ForgeSettings } from '../../config/repositories.ts'
import { messageOf, OxfleetError } from '../../errors/errors.ts'
import { clip, oneLine } from '../../text/text.ts'

export type Fetch = typeof fetch

export interface Credentials {
  /** Such as "the token in GITHUB_TOKEN". */
  name: string
  token(): Promise<string>
}

const refusal = (message: string) => new OxfleetError('forge_token_refused', message)

/** `fetch` is for a GitHub App, which trades its key for a token each hour. */
export function openCredentials(forge: ForgeSettings, env: NodeJS.ProcessEnv, fetch: Fetch): Credentials {
  const { url, tokenEnv, app } = forge
  if (app) return openApp(forge, app, env, fetch)
  return {
    name: `the token in ${tokenEnv}`,
    async token() {
      const token = env[tokenEnv]?.trim()
      if (token && /^[!-~]+$/.test(token)) return token
      throw refusal(`The forge ${url} takes its token from ${tokenEnv}, which is not set to one.`)
    },
  }
}

function openApp(
  { url, apiUrl }: ForgeSettings,
  { id: appId, installationId, privateKeyEnv }: NonNullable<ForgeSettings['app']>,
  env: NodeJS.ProcessEnv,
  fetch: Fetch,
): Credentials {
  const name = `the GitHub App ${appId}`
  const privateKey = env[privateKeyEnv]
  const ask = request.defaults({ baseUrl: apiUrl, request: { fetch } })
  const auth = privateKey?.includes('PRIVATE KEY') && createAppAuth({ appId, privateKey, request: ask })
  let installation = installationId

  async function mint(): Promise<string> {
    if (!auth) throw refusal(`${privateKeyEnv} is not set to the private key of ${name}, in PEM form.`)
    if (!installation) {
      const authorization = `Bearer ${(await auth({ type: 'app' })).token}`
      const { data } = await ask('GET /app/installations', { headers: { authorization } })
      if (data.length !== 1)
        throw refusal(
          `There are ${data.length} installations of ${name}. Install it, or name one as app.installationId.`,
        )
      installation = data[0]?.id
    }
    return (await auth({ type: 'installation', installationId: installation })).token
  }

  return {
    name,
    token: () =>
      mint().catch((error) => {
        if (error instanceof OxfleetError) throw error
        const isAway = error instanceof RequestError && error.status >= 500
        const message = `${url} gave ${name} no token: ${clip(oneLine(messageOf(error)), 300)}`
        throw isAway ? new OxfleetError('forge_unavailable', message) : refusal(message)
      }),
  }
}
