import { useMutation } from '@tanstack/react-query'
import { hasCode } from '../../shared/errors/errors.ts'
import { request, send } from '../client/request.ts'
import { store } from '../client/storage.ts'
import { Field } from '../ui/controls.tsx'
import { Problem } from '../ui/notices.tsx'

async function signIn(token: string): Promise<void> {
  const refusal = new Error('That is not a token of this server.')
  if (/[^ -~]/.test(token.trim())) throw refusal
  const response = await request('/sign-in', {
    method: 'POST',
    headers: { authorization: `Bearer ${token.trim()}` },
  }).catch((error) => Promise.reject(hasCode(error, 'unauthorized') ? refusal : error))
  store('key', (await response.json()).key)
}

/** Takes a token out of the address, and signs in with it. Gives why that failed. */
export async function followSignInLink(): Promise<Error | undefined> {
  const address = new URL(location.href)
  const token = address.searchParams.get('token')
  if (token === null) return undefined
  address.searchParams.delete('token')
  history.replaceState(null, '', address)
  return signIn(token).then(
    () => undefined,
    (error) => error,
  )
}

export function forgetKey(): void {
  store('key', undefined)
  location.reload()
}

export async function signOut(): Promise<void> {
  await send('POST', '/sign-out').catch(
    (error) =>
      hasCode(error, 'unauthorized') ||
      alert(`This browser forgets its key, but the server could not end it. ${error.message}`),
  )
  sessionStorage.clear()
  store('key', undefined)
  localStorage.setItem('oxfleet signed out', String(Date.now()))
  location.reload()
}

/** The next person at this browser gets none of its other tabs' drafts either. */
export const followSignOut = (): void =>
  addEventListener('storage', ({ key, newValue }) => {
    if (key !== 'oxfleet signed out' || !newValue) return
    sessionStorage.clear()
    location.reload()
  })

export function SignInPage({ error }: { error: Error | undefined }) {
  const signingIn = useMutation({ mutationFn: signIn, onSuccess: () => location.reload() })
  return (
    <main className="sign-in">
      <title>Sign in · Oxfleet</title>
      <form className="stack" action={(form) => signingIn.mutate(String(form.get('token')))}>
        <h1 className="figure">Sign in to Oxfleet</h1>
        <p className="muted">
          Paste your token. The operator's is in the link that <code>oxfleet up</code> printed, and in the
          file <code>token</code> in its data folder.
        </p>
        <Problem error={signingIn.error ?? error} />
        <Field label="Token" name="token" type="password" required autoFocus />
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
    </main>
  )
}
