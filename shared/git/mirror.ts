import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { chmod, mkdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { sha256 } from '../digest.ts'
import { inTurn } from '../timing.ts'
import { type GitOptions, git, succeeds } from './run-git.ts'

export const repositoryKey = (repository: string): string => sha256(repository).slice(0, 24)

/**
 * A bare cache of one repository. It can be deleted between runs, and several processes can share it.
 * A commit counts as present only once a ref keeps it, which git sets after checking that its history is whole.
 */
export class Mirror {
  readonly path: string
  readonly #inTurn = inTurn()
  readonly #kept = new Set<string>()

  constructor(path: string) {
    this.path = path
  }

  git(args: readonly string[], options?: GitOptions): Promise<string> {
    return git(
      this.path,
      ['--git-dir=.', '-c', 'gc.auto=0', '-c', 'maintenance.auto=false', ...args],
      options,
    )
  }

  fetch(url: string, commit: string, options?: GitOptions): Promise<void> {
    const fetch = (...refspecs: string[]) =>
      this.git(['fetch', '--quiet', '--no-tags', '--update-shallow', '--', url, ...refspecs], options)
    return this.#keep(commit, async () => {
      if (await succeeds(fetch(`+${commit}:refs/kept/${commit}`))) return
      // Some servers hand out only what a ref points at.
      await fetch('+refs/heads/*:refs/source/heads/*', '+refs/tags/*:refs/source/tags/*')
      await this.git(['update-ref', `refs/kept/${commit}`, `${commit}^{commit}`])
    })
  }

  /** Bundles come from sandboxes, so every object is checked on the way in. */
  unbundle(commit: string, read: () => Promise<Uint8Array>): Promise<void> {
    return this.#keep(commit, async () => {
      const bundle = Buffer.from(await read())
      const pack = bundle.subarray(bundle.indexOf('\n\n') + 2)
      await this.git(['index-pack', '--stdin', '--fix-thin', '--strict'], { input: pack })
      await this.git(['update-ref', `refs/kept/${commit}`, `${commit}^{commit}`])
    })
  }

  async #keep(commit: string, bringIn: () => Promise<void>): Promise<void> {
    if (!existsSync(this.path)) this.#kept.clear()
    if (this.#kept.has(commit)) return
    await this.#inTurn(async () => {
      if (this.#kept.has(commit)) return
      if (!existsSync(this.path)) await this.#create()
      const isKept = () => succeeds(this.git(['show-ref', '--verify', '--quiet', `refs/kept/${commit}`]))
      if (!(await isKept())) {
        await bringIn().catch(async (error) => {
          // Another process may have won the race for the ref.
          if (!(await isKept())) throw error
        })
      }
      this.#kept.add(commit)
    })
  }

  async #create(): Promise<void> {
    const draft = `${this.path}.${randomUUID()}`
    await mkdir(draft, { recursive: true })
    await chmod(draft, 0o755)
    // Harnesses borrow a host's mirror as another user, whatever our umask is.
    await git(draft, ['init', '--quiet', '--bare', '--template=', '--shared=0644', '--object-format=sha1'])
    await rename(draft, this.path).catch(async (error) => {
      await rm(draft, { recursive: true })
      if (!existsSync(this.path)) throw error
    })
  }
}

export class Mirrors {
  readonly #folder: string
  readonly #open = new Map<string, Mirror>()

  constructor(folder: string) {
    this.#folder = folder
  }

  get(key: string): Mirror {
    const mirror = this.#open.get(key) ?? new Mirror(join(this.#folder, `${key}.git`))
    this.#open.set(key, mirror)
    return mirror
  }
}
