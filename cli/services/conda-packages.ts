import { join } from 'node:path'
import { execa } from 'execa'
import { findExecutables, findOnPath, isExecutable } from './executables.ts'
import type { Unpack } from './program-cache.ts'
import type { Recipe } from './program-catalog.ts'

const CREATE_TIMEOUT_MS = 15 * 60_000

/** Undefined without micromamba. */
export async function condaSource(recipe: Recipe, env: NodeJS.ProcessEnv): Promise<Unpack | undefined> {
  // Its installer sets up a shell function and MAMBA_EXE, and may leave PATH alone.
  const fromShell = env.MAMBA_EXE && (await isExecutable(env.MAMBA_EXE)) ? env.MAMBA_EXE : undefined
  const micromamba = (await findOnPath('micromamba', env)) ?? fromShell
  if (!micromamba) return undefined

  return async ({ cache, root }) => {
    const [prefix, state] = [join(root, 'env'), join(cache, 'conda')]
    const channel = ['--override-channels', '--channel', 'conda-forge']
    await execa(
      micromamba,
      ['create', '--yes', '--root-prefix', state, '--prefix', prefix, ...channel, recipe.condaPackage],
      {
        // Files are hard links into the package folder, and their modes are changed afterwards.
        env: { ...env, CONDA_PKGS_DIRS: join(state, 'pkgs'), MAMBA_ROOT_PREFIX: state },
        extendEnv: false,
        stdin: 'ignore',
        timeout: CREATE_TIMEOUT_MS,
      },
    )
    const [executable] = await findExecutables([join(prefix, 'bin')], recipe.executables)
    if (!executable) throw new Error(`${recipe.condaPackage} holds no ${recipe.executables[0]}`)
    return executable
  }
}
