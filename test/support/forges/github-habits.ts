import { createVerify, generateKeyPairSync, randomUUID } from 'node:crypto'
import { refusal } from './fake-server.ts'

// What GitHub does beyond its description, each with its source. "gh:" is github.com/.

/** docs.github.com/en/rest/authentication/permissions-required-for-fine-grained-personal-access-tokens */
const NEEDS = {
  'checks=read': /check-runs/,
  'actions=read': /^GET \/actions/,
  'statuses=read': /\/status$/,
  'pull_requests=write': /^(POST|PATCH) \/pulls/,
  'issues=write': /^(POST|PATCH|DELETE) \/issues/,
}

/** A fine-grained token can never have "checks=read": gh:sortie-ai/sortie/issues/765 */
export function findLack(route, lacks) {
  const lack = lacks.find((name) => NEEDS[name]?.test(route))
  const headers = { 'x-accepted-github-permissions': lack }
  return lack && { ...refusal(403, 'Resource not accessible by personal access token'), headers }
}

/** gh:octokit/plugin-throttling.js/issues/775 */
export const TOO_QUICK = refusal(422, 'Validation Failed', {
  errors: [{ resource: 'PullRequest', code: 'abuse', field: 'base', message: 'was submitted too quickly' }],
})
/** For a good token: gh:josegonzalez/python-github-backup/issues/524 */
export const STRAY_401 = refusal(401, 'Bad credentials')
export const CUT_OFF = { isCutOff: true }

/** gh:desktop/desktop/issues/16398 and gh:cli/cli/issues/13635 */
export const PUSH_FAULTS = [
  'failure',
  'Internal Server Error',
  'Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.',
]

/** A hook. Without that permission, a new branch must have main's workflows: gh:vtmocanu/uzi/issues/456 */
export const GUARD_WORKFLOWS = `case "$old $ref" in 0000000*" refs/heads/oxfleet/"*)
  git diff --quiet refs/heads/main "$new" -- .github/workflows ||
    { echo 'refusing to allow a Personal Access Token to create or update workflow .github/workflows/ci.yml without workflow scope' >&2; exit 1; };;
esac`

/** One call in `every` meets a fault that passes. Gives how many have. */
export function spoilSome(github, every) {
  const met = { calls: 0, pushes: 0 }
  let [calls, pushes] = [0, 0]
  github.spoil = (route) => {
    if (++calls % every !== 0) return undefined
    met.calls += 1
    return route.startsWith('GET')
      ? [STRAY_401, CUT_OFF, refusal(502, 'Server Error')][met.calls % 3]
      : STRAY_401
  }
  github.rejectPush = () =>
    ++pushes % Math.ceil(every / 4) === 0 && PUSH_FAULTS[met.pushes++ % PUSH_FAULTS.length]
  return met
}

/** Makes the forge take only an App's tokens, until `expire`. docs.github.com/en/apps/creating-github-apps/authenticating-with-a-github-app */
export function installApp(github, id) {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const tokens = new Map()
  github.accepts = (token) => tokens.get(token) > Date.now()
  github.app = {
    privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }),
    tokens,
    answer({ method, url, headers }) {
      const [head, claims, signature] = headers.authorization.replace(/^bearer /i, '').split('.')
      const isSigned = createVerify('RSA-SHA256')
        .update(`${head}.${claims}`)
        .verify(publicKey, signature, 'base64url')
      if (!isSigned || JSON.parse(Buffer.from(claims, 'base64url')).iss !== id)
        return refusal(401, 'A JSON web token could not be decoded')
      if (method === 'GET') return { status: 200, body: [{ id: 7 }] }
      if (!url.pathname.endsWith('/installations/7/access_tokens')) return refusal(404, 'Not Found')
      const [token, expiry] = [`ghs_${randomUUID()}`, Date.now() + 3_600_000]
      tokens.set(token, expiry)
      return {
        status: 201,
        body: {
          token,
          expires_at: new Date(expiry).toISOString(),
          permissions: {},
          repository_selection: 'all',
        },
      }
    },
  }
  return github.app
}
