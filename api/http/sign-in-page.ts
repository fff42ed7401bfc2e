import { createHash } from 'node:crypto'
import type { Context } from 'hono'

// The console's own files need the sign-in too, so this page stands alone.
const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
body { margin: 0; min-height: 100dvh; display: grid; place-items: center; background: light-dark(#fafafa, #0f1012) }
form { display: grid; gap: 12px; width: min(340px, 100vw - 40px) }
h1, p { margin: 0 } h1 { font-size: 20px } p { color: light-dark(#5c616b, #a0a5af) }
[role=alert] { color: light-dark(#b42323, #ff8f8f) }
label { display: grid; gap: 6px; font-weight: 500 }
input, button { font: inherit; padding: 9px 12px; border-radius: 8px; border: 1px solid light-dark(#d3d5da, #383b42) }
button { border: 0; background: #4f52d9; color: #fff; font-weight: 500; cursor: pointer }`

const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'`

export function signInPage(c: Context, wasRefused: boolean): Response {
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Oxfleet</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<main><form>
<h1>Sign in to Oxfleet</h1>
<p>Paste your token. The operator's is in the link that <code>oxfleet up</code> printed, and in the file <code>token</code> in its data folder.</p>
${wasRefused ? '<p role="alert">That is not a token of this server.</p>' : ''}
<label>Token <input name="token" type="password" required autofocus></label>
<button>Sign in</button>
</form></main>
</html>`
  return c.html(page, 401, { 'content-security-policy': POLICY, 'www-authenticate': 'Bearer' })
}
