#!/usr/bin/env bash
# Installs the package outside the checkout, as a user would, and tries its demo, console and client.
# With no argument it installs what `npm pack` makes. An argument is what to install instead, such as a git URL.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d "${TMPDIR:-/tmp}/oxfleet package.XXXXXX")
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server"; }; rm -rf "$place"' EXIT
unset DATABASE_URL REDIS_URL OXFLEET_URL OXFLEET_TOKEN

source=${1:-"$place/$(cd "$checkout" && npm pack --silent --pack-destination "$place")"}
cd "$place"
echo '{"type": "module"}' > package.json
npm install --no-audit --no-fund --loglevel=error "$source"
node_modules/.bin/oxfleet demo | tail -n 5

echo '{}' > oxfleet.yaml
node_modules/.bin/oxfleet up --port 0 > up.log &
server=$!
for _ in $(seq 600); do grep -q 'is up at' up.log && break || sleep 0.2; done

cat > try.ts <<'END'
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { type DispatchReceipt, Oxfleet } from 'oxfleet'

const { url } = JSON.parse(readFileSync('.oxfleet/server.json', 'utf8'))
const token = readFileSync('.oxfleet/token', 'utf8').trim()
const fleet = new Oxfleet({ url, token })
const dispatches: DispatchReceipt[] = await fleet.listDispatches()
assert.deepEqual(dispatches, [])
// @ts-expect-error A task needs a prompt.
await assert.rejects(fleet.dispatch({ repository: '/none', tasks: [{}] }), { code: 'invalid_request' })

const get = (path: string) => fetch(url + path, { headers: { authorization: `Bearer ${token}` } })
const [script] = /\/chat\/assets\/[^"]+\.js/.exec(await (await get('/chat')).text()) ?? []
assert.match((await get(`${script}`)).headers.get('content-type') ?? '', /javascript/)
END
"$checkout/node_modules/.bin/tsc" --strict --skipLibCheck --module nodenext --target es2023 \
  --types node --typeRoots "$checkout/node_modules/@types" try.ts
node try.js
echo 'The installed package works.'
