import { readFile } from 'node:fs/promises'

export type ProgramName = 'postgres' | 'redis' | 'ripgrep' | 'bubblewrap'

export interface Program {
  /** An absolute executable that runs with an empty environment. */
  path: string
  /** The cache folder that a sandbox must mount at the same path; undefined for an installed program. */
  root: string | undefined
}

export interface ProgramOptions {
  env: NodeJS.ProcessEnv
  notify(message: string): void
}

/** What to look for, and what each source calls it. */
export interface Recipe {
  name: ProgramName
  title: string
  cacheKey: string
  /** Any one of these serves. */
  executables: readonly string[]
  /** Executables that must lie beside it. */
  companions: readonly string[]
  debianPackages: readonly string[]
  condaPackage: string
}

/** What each program is called where that is not its own name. */
const RECIPES: Record<ProgramName, Pick<Recipe, 'executables'> & Partial<Recipe>> = {
  postgres: {
    title: 'Postgres',
    executables: ['postgres'],
    companions: ['initdb'],
    debianPackages: ['postgresql'],
    condaPackage: 'postgresql',
  },
  redis: {
    title: 'Redis',
    executables: ['redis-server', 'valkey-server'],
    // Debian's redis-server is only a link to a binary in redis-tools.
    debianPackages: ['redis-server', 'redis-tools'],
    condaPackage: 'valkey-server',
  },
  ripgrep: { executables: ['rg'] },
  bubblewrap: { executables: ['bwrap'] },
}

export function recipeFor(name: ProgramName): Recipe {
  const usual = { title: name, cacheKey: name, companions: [], debianPackages: [name], condaPackage: name }
  return { name, ...usual, ...RECIPES[name] }
}

export function recipeForPostgres(major: string): Recipe {
  return {
    ...recipeFor('postgres'),
    title: `Postgres ${major}`,
    cacheKey: `postgres${major}`,
    debianPackages: [`postgresql-${major}`],
    condaPackage: `postgresql=${major}`,
  }
}

interface System {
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
