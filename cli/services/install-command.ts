import { readFile } from 'node:fs/promises'
import type { ProgramName } from './program-catalog.ts'

export interface System {
  platform: NodeJS.Platform
  /** The text of /etc/os-release. */
  osRelease: string
  isRoot: boolean
}

interface Installer {
  families: readonly string[]
  commands: readonly string[]
  packages: Partial<Record<ProgramName, string>>
}

const INSTALLERS: readonly Installer[] = [
  {
    families: ['debian', 'ubuntu'],
    commands: ['apt-get update', 'apt-get install -y'],
    packages: { postgres: 'postgresql', redis: 'redis-server' },
  },
  { families: ['rhel', 'centos'], commands: ['dnf install -y'], packages: { postgres: 'postgresql-server' } },
  {
    families: ['fedora'],
    commands: ['dnf install -y'],
    packages: { postgres: 'postgresql-server', redis: 'valkey' },
  },
  {
    families: ['arch'],
    commands: ['pacman -S --needed'],
    packages: { postgres: 'postgresql', redis: 'valkey' },
  },
  { families: ['alpine'], commands: ['apk add'], packages: { postgres: 'postgresql' } },
  {
    families: ['suse', 'opensuse'],
    commands: ['zypper install -y'],
    packages: { postgres: 'postgresql-server' },
  },
]

export async function describeSystem(): Promise<System> {
  const osRelease = await readFile('/etc/os-release', 'utf8').catch(() => '')
  return { platform: process.platform, osRelease, isRoot: process.getuid?.() === 0 }
}

export function installAdvice(name: ProgramName, system: System): string {
  if (system.platform !== 'linux' && name === 'bubblewrap') return 'It runs only on Linux.'
  if (system.platform === 'darwin') {
    return `Install it with: brew install ${name === 'postgres' ? 'postgresql@17' : name}`
  }
  const [installer] = familiesOf(system.osRelease).flatMap((family) =>
    INSTALLERS.filter(({ families }) => families.includes(family)),
  )
  if (!installer) return "Install it with this system's package manager, and put it on PATH."
  const commands = installer.commands.map((command) => (system.isRoot ? command : `sudo ${command}`))
  return `Install it with: ${commands.join(' && ')} ${installer.packages[name] ?? name}`
}

function familiesOf(osRelease: string): string[] {
  return ['ID', 'ID_LIKE'].flatMap(
    (key) => new RegExp(`^${key}=["']?([^"'\\n]*)`, 'm').exec(osRelease)?.[1]?.split(' ') ?? [],
  )
}
