import { FIRST_PAID_SECONDS } from '../../../../shared/cloud/price.ts'
import { shellQuote } from '../../../../shared/text/text.ts'

const ROOT = `root=\${OXFLEET_ROOT:-/opt/oxfleet}`

/** What a start-up script writes to the serial console. */
export const FAILURE_LINE = /oxfleet: (the start-up script failed .*)/g
export const DIGEST_LINE = /oxfleet: the join token's digest is ([0-9a-f]{64})/

/**
 * Runs as root when the VM has booted. Whoever may see the VM can read its metadata, so the script holds no secret: the VM
 * draws its own join token and shows the digest on its serial console, and fetches the pool's setup with that token.
 *
 * The build comes from the API, so the host is of the same release. Only OpenCode, which is large and differs by
 * processor, comes from npm. An image that has it and the tools skips both installs.
 */
export const startupScript = (machineId: string, url: string, capabilities: readonly string[]): string =>
  String.raw`#!/bin/sh
set -eu
${ROOT}
url=${shellQuote(url.replace(/\/+$/, ''))}
token=oxj_${machineId}_$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
printenv HOME > /dev/null || export HOME=/root
export DEBIAN_FRONTEND=noninteractive
announce() { echo "oxfleet: the join token's digest is $(printf %s "$token" | sha256sum | cut -c 1-64)"; }
ask() { path=$1; shift; curl -fsS --connect-timeout 10 -H "Authorization: Bearer $token" "$@" "$url/hosts/$path"; }
announce

# Stops the VM when its paid time is over, whatever has become of the rest of this script, the host and the API.
(
  set +e
  trap '' PIPE
  end=$(($(date +%s) + ${FIRST_PAID_SECONDS})) heard=
  while [ "$(date +%s)" -lt "$end" ]; do
    sleep 5
    left=$(ask paid-seconds --max-time 10 2>&1)
    case $left in '' | *[!0-9]*) ;; *) end=$(($(date +%s) + left)) heard=yes ;; esac
    # The console of a VM that has stopped cannot be read, so these are said in good time.
    soon=$((end - $(date +%s)))
    [ -n "$heard" ] || [ $soon -gt 40 ] || echo "oxfleet: the start-up script failed to reach $url: $left"
    [ -z "$heard" ] || [ $soon -gt 90 ] || echo "oxfleet: the VM stops in $soon s unless its time is renewed"
  done
  poweroff
) &

trap 'echo "oxfleet: the start-up script failed while $step"' EXIT

step='installing packages'
for tool in node npm git curl; do
  command -v $tool > /dev/null && continue
  apt-get -q -o DPkg::Lock::Timeout=120 update
  apt-get -q -o DPkg::Lock::Timeout=120 install -y --no-install-recommends nodejs npm git curl ca-certificates bubblewrap ripgrep
  break
done

until setup=$(ask setup --max-time 10); do
  announce
  sleep 1
done
eval "$setup"

step="fetching the build from $url"
mkdir -p "$root/build"
cd "$root"
ask build --retry 5 --retry-connrefused -o build.tgz
tar -xzf build.tgz -C build

step='installing OpenCode'
version=$(sed -n 's/^ *"version": *"\(.*\)".*/\1/p' build/node_modules/opencode-ai/package.json)
case $(uname -m) in
  aarch64) package=opencode-linux-arm64 ;;
  *) grep -qw avx2 /proc/cpuinfo && package=opencode-linux-x64 || package=opencode-linux-x64-baseline ;;
esac
prefix="$root/opencode-$version"
[ -d "$prefix/node_modules/$package" ] || npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "$package@$version"
ln -sfn "$prefix/node_modules/$package" "build/node_modules/$package"

step='running the host'
OXFLEET_TOKEN=$token node build/dist/cli/main.js host --join "$url" --while-paid --data "$root/data"${capabilities.map((name) => ` --capability=${shellQuote(name)}`).join('')} &
echo $! > host.pid
wait $!
trap - EXIT
`

/** Google runs it when the VM stops or is preempted, and allows it up to 30 seconds. The host takes a last checkpoint and leaves. */
export const SHUTDOWN_SCRIPT = `#!/bin/sh
${ROOT}
pid=$(cat "$root/host.pid") && kill "$pid" || exit 0
while kill -0 "$pid" 2> /dev/null; do sleep 0.2; done
`
