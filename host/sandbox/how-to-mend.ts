import { existsSync, readFileSync, realpathSync } from 'node:fs'

/** The settings of a machine that are known to forbid the sandbox. Each is as `sysctl` gives it, or empty. */
export interface Restrictions {
  apparmor: string
  unprivilegedClone: string
  maxNamespaces: string
  isContainer: boolean
  isPod?: boolean
}

export function readRestrictions(): Restrictions {
  const sysctl = (name: string) =>
    existsSync(`/proc/sys/${name}`) ? readFileSync(`/proc/sys/${name}`, 'utf8').trim() : ''
  return {
    apparmor: sysctl('kernel/apparmor_restrict_unprivileged_userns'),
    unprivilegedClone: sysctl('kernel/unprivileged_userns_clone'),
    maxNamespaces: sysctl('user/max_user_namespaces'),
    isPod: process.env.KUBERNETES_SERVICE_HOST !== undefined,
    isContainer: existsSync('/.dockerenv') || existsSync('/run/.containerenv'),
  }
}

const setForGood = (setting: string) =>
  `  echo ${setting} | sudo tee /etc/sysctl.d/60-oxfleet.conf && sudo sysctl --system`

const ON_UBUNTU = `\nIts machine's AppArmor forbids user namespaces too. There, run:\n${setForGood('kernel.apparmor_restrict_unprivileged_userns=0')}`

/** What to do about a sandbox that failed with the words `said`. */
export function howToMend(said: string, bubblewrap: string, machine: Restrictions): string {
  const missing = /\b(nsenter|unshare|prlimit|setpriv|bash)\b.*(not found|ENOENT|No such file)/.exec(
    said,
  )?.[1]
  if (missing)
    return `Install the package ${missing === 'bash' ? 'bash' : 'util-linux'}, which has ${missing}.`
  if (machine.maxNamespaces === '0')
    return `User namespaces are turned off. Turn them on:\n${setForGood('user.max_user_namespaces=63000')}`
  if (machine.unprivilegedClone === '0') {
    return `Only root may make user namespaces here. Allow them:\n${setForGood('kernel.unprivileged_userns_clone=1')}`
  }
  if (machine.isPod) {
    const needs = 'hostUsers: false, procMount: Unmasked, and unconfined seccomp and AppArmor profiles'
    const way =
      machine.apparmor === '1' ? ON_UBUNTU : 'Where those do not help, set "privileged: true" on its pool.'
    return `In a Pod, it needs ${needs}. ${way}`
  }
  if (machine.isContainer) {
    const options = ['seccomp', 'apparmor', 'systempaths']
      .map((name) => `--security-opt ${name}=unconfined`)
      .join(' ')
    return `In a container, it needs: ${options}${machine.apparmor === '1' ? ON_UBUNTU : ''}`
  }
  if (machine.apparmor !== '1')
    return 'It needs user, mount, pid and network namespaces, and util-linux 2.35 or newer.'
  return `AppArmor forbids user namespaces to ordinary users here, as Ubuntu does from 24.04. Allow them to bubblewrap:

sudo tee /etc/apparmor.d/oxfleet-bwrap <<'END'
abi <abi/4.0>,
include <tunables/global>
profile oxfleet-bwrap "${existsSync(bubblewrap) ? realpathSync(bubblewrap) : bubblewrap}" flags=(unconfined) {
  userns,
}
END
sudo apparmor_parser --replace /etc/apparmor.d/oxfleet-bwrap
`
}
