import { machineToken } from '../../../db/cloud/machines.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { regionOf } from '../../../shared/config/pools.ts'
import { shellQuote } from '../../../shared/text/text.ts'
import type { InstanceSpec } from './compute.ts'

const ROOT = `root=\${OXFLEET_ROOT:-/opt/oxfleet}`

/** What a failed start-up script last wrote to the serial console. */
export const FAILURE_LINE = /oxfleet: (the start-up script failed .*)/g

/**
 * Runs as root when the VM has booted. The build comes from the API, so the host is of the same release. Only OpenCode,
 * which is large and differs by processor, comes from npm. An image that has it and the tools skips both installs.
 */
const startupScript = (url: string, token: string, { setup, capabilities }: MachineRow['pool']): string =>
  String.raw`#!/bin/sh
set -eu
${ROOT}
url=${shellQuote(url.replace(/\/+$/, ''))}
token=${shellQuote(token)}
printenv HOME > /dev/null || export HOME=/root
export DEBIAN_FRONTEND=noninteractive
trap 'echo "oxfleet: the start-up script failed while $step"' EXIT

step='installing packages'
for tool in node npm git curl; do
  command -v $tool > /dev/null && continue
  apt-get -q -o DPkg::Lock::Timeout=120 update
  apt-get -q -o DPkg::Lock::Timeout=120 install -y --no-install-recommends nodejs npm git curl ca-certificates bubblewrap ripgrep
  break
done

${setup.map((command, n) => `step='running setup command ${n + 1}'\nsh -ec ${shellQuote(command)}`).join('\n')}

step="fetching the build from $url"
mkdir -p "$root/build"
cd "$root"
curl -fsS --connect-timeout 10 --retry 5 --retry-connrefused -H "Authorization: Bearer $token" -o build.tgz "$url/hosts/build"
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
OXFLEET_TOKEN=$token node build/dist/cli/main.js host --join "$url" --data "$root/data"${capabilities.map((name) => ` --capability=${shellQuote(name)}`).join('')} &
echo $! > host.pid
wait $!
trap - EXIT
`

/** Google runs it when it preempts the VM, and allows it up to 30 seconds. The host takes a last checkpoint and leaves. */
const SHUTDOWN_SCRIPT = `#!/bin/sh
${ROOT}
pid=$(cat "$root/host.pid") && kill "$pid" || exit 0
while kill -0 "$pid" 2> /dev/null; do sleep 0.2; done
`

export const INSTALLATION_LABEL = 'oxfleet-installation'
export const MACHINE_LABEL = 'oxfleet-machine'

/** The same each time that it is asked for, so a repeated insert is the same request. */
export function toInstanceSpec(machine: MachineRow, installationId: string, publicUrl: string): InstanceSpec {
  const { id, name, zone, pool } = machine
  const inProject = (path: string, given: string) => (given.includes('/') ? given : `${path}/${given}`)
  const labels = { [INSTALLATION_LABEL]: installationId, [MACHINE_LABEL]: id }
  const script = startupScript(publicUrl, machineToken(machine, 'join'), pool)
  return {
    name,
    labels,
    machineType: `zones/${zone}/machineTypes/${pool.machineType}`,
    disks: [
      {
        boot: true,
        autoDelete: true,
        initializeParams: {
          sourceImage: inProject('global/images', pool.image),
          diskSizeGb: pool.diskGb,
          diskType: `zones/${zone}/diskTypes/${pool.diskType}`,
          labels,
        },
      },
    ],
    networkInterfaces: [
      {
        // A subnetwork implies its network.
        network:
          pool.network || !pool.subnetwork
            ? inProject('global/networks', pool.network ?? 'default')
            : undefined,
        subnetwork: pool.subnetwork && inProject(`regions/${regionOf(zone)}/subnetworks`, pool.subnetwork),
        accessConfigs: pool.externalAddress ? [{ name: 'External NAT', type: 'ONE_TO_ONE_NAT' }] : [],
      },
    ],
    // Harnesses can reach the metadata server, and so whatever a service account can.
    serviceAccounts: pool.serviceAccount
      ? [{ email: pool.serviceAccount, scopes: ['https://www.googleapis.com/auth/cloud-platform'] }]
      : [],
    scheduling: {
      provisioningModel: pool.spot ? 'SPOT' : 'STANDARD',
      ...(pool.spot && { onHostMaintenance: 'TERMINATE' }),
      automaticRestart: false,
      maxRunDuration: { seconds: pool.maxRunSeconds },
      instanceTerminationAction: 'DELETE',
    },
    metadata: {
      items: [
        { key: 'startup-script', value: script },
        { key: 'shutdown-script', value: SHUTDOWN_SCRIPT },
      ],
    },
  }
}
