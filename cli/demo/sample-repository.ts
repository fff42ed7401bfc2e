import { existsSync } from 'node:fs'
import { cp, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { git } from '../../shared/git/run-git.ts'
import { makeDataFolder } from '../input/data-folder.ts'
import { samplePath } from './script.ts'

export const repositoryIn = (dataDir: string): string => join(dataDir, 'sample')

/** Gives the path of the sample's repository in a data folder, and makes it if it is not there. */
export async function makeSample(dataDir: string): Promise<string> {
  const path = repositoryIn(dataDir)
  makeDataFolder(dataDir)
  if (existsSync(path)) return path
  const draft = `${path}.draft`
  await rm(draft, { recursive: true, force: true })
  await cp(samplePath('repo'), draft, { recursive: true })
  await commitFolder(draft, 'Specify wordstats by its tests')
  await rename(draft, path)
  return path
}

/** Makes a folder a repository of one commit, whatever the user's own git is set to do. */
export async function commitFolder(folder: string, message: string): Promise<void> {
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' }
  const author = ['-c', 'user.name=Oxfleet', '-c', 'user.email=oxfleet@localhost']
  await git(folder, ['init', '--quiet', '--initial-branch=main'], { env })
  await git(folder, ['add', '--all'], { env })
  await git(folder, [...author, 'commit', '--quiet', '-m', message], { env })
}
