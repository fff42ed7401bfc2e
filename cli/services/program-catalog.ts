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

export function recipeFor(name: ProgramName): Recipe {
  const base = {
    name,
    title: name,
    cacheKey: name,
    companions: [],
    debianPackages: [name],
    condaPackage: name,
  }
  switch (name) {
    case 'postgres':
      return {
        ...base,
        title: 'Postgres',
        executables: ['postgres'],
        companions: ['initdb'],
        debianPackages: ['postgresql'],
        condaPackage: 'postgresql',
      }
    case 'redis':
      return {
        ...base,
        title: 'Redis',
        executables: ['redis-server', 'valkey-server'],
        // Debian's redis-server is only a link to a binary in redis-tools.
        debianPackages: ['redis-server', 'redis-tools'],
        condaPackage: 'valkey-server',
      }
    case 'ripgrep':
      return { ...base, executables: ['rg'] }
    case 'bubblewrap':
      return { ...base, executables: ['bwrap'] }
  }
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
