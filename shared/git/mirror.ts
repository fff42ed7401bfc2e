import { createHash, randomUUID } from 'node:crypto'
import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs'
import { chmod, mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { type ReadBlob, readLink } from '../contracts/blob-chain.ts'
import { OxfleetError, succeeds } from '../errors/errors.ts'
import { sha256 } from '../runtime/digest.ts'
import { inTurn } from '../runtime/turns.ts'
import { splitBundle } from './bundle.ts'
import { OWN_IDENTITY } from './identity.ts'
import { explainPartialClone, findPromisor } from './partial-clone.ts'
import { type GitOptions, git } from './run-git.ts'
import { UrlVault } from './url-credentials.ts'

/** Every git command opens every pack, so a pack of fewer objects is stored as loose ones, as git's own fetch does. */
const UNPACK_LIMIT = 100
const UNPACK = ['-c', 'core.fsync=loose-object', 'unpack-objects', '-q', '--strict']

const FETCH = ['fetch', '--quiet', '--no-tags', '--update-shallow']
const TAGS_TIMEOUT_MS = 120_000

/** Gives the variables with which git signs in to remotes. */
type Credentials = () => Promise<NodeJS.ProcessEnv>
const NONE: Credentials = async () => ({})

/** Who makes a repository's commits. */
export interface Committer {
  identity: Record<string, string>
  /** The path of an SSH key. */
  signingKey?: string | undefined
}

export const repositoryKey = (repository: string): string => sha256(repository).slice(0, 24)

/** A bare cache of one repository. It can be deleted between runs, and processes can share it. */
export class Mirror {
  readonly path: string
  identity = OWN_IDENTITY
  signingKey: string | undefined
  vault: UrlVault | undefined
  /** Its remote has taken a push from this process. */
  hasPushed = false
  /** The last listing of its remote's branches and claims. */
  listing: { at: number; refs: Promise<Map<string, string>> } | undefined
  /** By commit, for which the answer never changes. */
  readonly usesLfs = new Map<string, boolean>()
  readonly #credentials: Credentials
  readonly #inTurn = inTurn()
  #tags: string | null = null
  /** What has been brought in since it was last repacked. */
  readonly #present = new Set<string>()
  #presentSince = 0

  constructor(path: string, credentials = NONE) {
    this.path = path
    this.#credentials = credentials
  }

  /** A file that is written as a repack begins and ends. */
  get repackMark(): string {
    return join(this.path, 'repacked')
  }

  get repackedAt(): number {
    return statSync(this.repackMark, { throwIfNoEntry: false })?.mtimeMs ?? 0
  }

  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const plain = [
      '--git-dir=.',
      '-c',
      'gc.auto=0',
      '-c',
      'maintenance.auto=false',
      '-c',
      'push.followTags=false',
    ]
    return git(this.path, [...plain, ...this.#opened(args)], {
      ...options,
      env: { ...(/^(fetch|push)$/.test(args[0] ?? '') && (await this.#credentials())), ...options?.env },
    })
  }

  /** For a command that only asks a remote, and so needs no mirror yet. */
  async ask(args: readonly string[], options?: Omit<GitOptions, 'env'>): Promise<string> {
    return git('/', this.#opened(args), { ...options, env: await this.#credentials() })
  }

  /** Makes the mirror, if nothing has been brought into it yet. */
  prepare(): Promise<void> {
    return this.#once('', async () => {})
  }

  /**
   * A fetched commit counts as present only once a ref keeps it, which git sets after checking its history.
   */
  fetch(url: string, commit: string, options?: GitOptions): Promise<void> {
    const ref = `refs/kept/${commit}`
    const isKept = () => succeeds(this.git(['show-ref', '--verify', '--quiet', ref]))
    const fetch = (from: string, ...refspecs: string[]) =>
      this.git([...FETCH, '--', from, ...refspecs], options)
    const fetchCommit = () => succeeds(fetch(url, `+${commit}:${ref}`))
    const fetchAll = (from: string) =>
      fetch(from, '+refs/heads/*:refs/source/heads/*', '+refs/tags/*:refs/source/tags/*')
    return this.#once(commit, async () => {
      // The second look is for another process, which may have won the race for the ref.
      if ((await isKept()) || (await fetchCommit()) || (await isKept())) return
      // A partial clone has the files of its own commits, but those of the history are still where it was cloned from.
      const promisor = await findPromisor(url)
      if (promisor) {
        await fetchAll(promisor).catch((error) => Promise.reject(explainPartialClone(url, error)))
        if (await fetchCommit()) return
      }
      // Some servers hand out only what a ref points at.
      await fetchAll(url)
      await this.git(['update-ref', ref, `${commit}^{commit}`])
    })
  }

  /**
   * Makes its tags those of `url`, for `git describe`, and gives a digest of them, or null when there are none. The work can
   * be done without, so a failure leaves those that it had.
   */
  async syncTags(url: string, options?: GitOptions): Promise<string | null> {
    const fetch = [...FETCH, '--prune', '--', url, '+refs/tags/*:refs/tags/*']
    await succeeds(this.git(fetch, { ...options, timeoutMs: TAGS_TIMEOUT_MS }))
    const tags = await this.git(['show-ref', '--tags'], { allowedExitCode: 1 })
    return tags ? sha256(tags) : null
  }

  /** The same for a copy of a mirror whose tags have this digest. It fetches only when they have changed. */
  async followTags(url: string, digest: string | null, options: GitOptions): Promise<void> {
    await this.#inTurn(async () => {
      const isEmpty = !readdirSync(join(this.path, 'refs/tags')).length
      if (digest === null ? !isEmpty : isEmpty || digest !== this.#tags)
        this.#tags = await this.syncTags(url, options)
    })
  }

  /** Bundles come from sandboxes, so every object, and all that it refers to, is checked on the way in. */
  async unbundle(digest: string, read: ReadBlob): Promise<void> {
    if (this.#has(digest)) return
    const { base, content } = readLink(await read(digest))
    if (base) await this.unbundle(base, read)
    await this.#once(digest, async () => {
      const { pack } = splitBundle(content)
      const isSmall = pack.length >= 12 && pack.readUInt32BE(8) < UNPACK_LIMIT
      await this.git(isSmall ? UNPACK : ['index-pack', '--stdin', '--fix-thin', '--strict'], { input: pack })
    })
  }

  /** Gives the path of a Git LFS object, which `read` supplies if it is not here yet. */
  async keepLfs(
    oid: string,
    read: () => Promise<AsyncIterable<Uint8Array> | Iterable<Uint8Array>>,
  ): Promise<string> {
    const path = join(this.path, 'lfs', oid)
    await this.#once(`lfs ${oid}`, async () => {
      if (existsSync(path)) return
      await mkdir(dirname(path), { recursive: true })
      await chmod(dirname(path), 0o755)
      const [draft, hash] = [`${path}.${randomUUID()}`, createHash('sha256')]
      try {
        await writeFile(draft, await read())
        for await (const chunk of createReadStream(draft)) hash.update(chunk)
        if (hash.digest('hex') !== oid)
          throw new OxfleetError('lfs_unavailable', 'its content does not match its id')
        await chmod(draft, 0o644)
        await rename(draft, path)
      } finally {
        await rm(draft, { force: true })
      }
    })
    return path
  }

  #opened(args: readonly string[]): string[] {
    return args.map((arg) => this.vault?.open(arg) ?? arg)
  }

  #has(name: string): boolean {
    const { repackedAt } = this
    if (repackedAt !== this.#presentSince || !existsSync(this.path)) this.#present.clear()
    this.#presentSince = repackedAt
    return this.#present.has(name)
  }

  async #once(name: string, bringIn: () => Promise<void>): Promise<void> {
    if (this.#has(name)) return
    await this.#inTurn(async () => {
      if (this.#present.has(name)) return
      if (!existsSync(this.path)) await this.#create()
      await bringIn()
      this.#present.add(name)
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
  readonly vault: UrlVault
  readonly #folder: string
  readonly #credentials: Credentials
  readonly #committerOf: (repository: string) => Committer
  readonly #open = new Map<string, Mirror>()

  constructor(
    folder: string,
    credentials = NONE,
    committerOf = (_repository: string): Committer => ({ identity: OWN_IDENTITY }),
    vault = new UrlVault(() => undefined),
  ) {
    this.vault = vault
    this.#committerOf = committerOf
    this.#folder = folder
    this.#credentials = credentials
  }

  get(key: string): Mirror {
    const mirror = this.#open.get(key) ?? new Mirror(join(this.#folder, `${key}.git`), this.#credentials)
    this.#open.set(key, mirror)
    return mirror
  }

  list(): Mirror[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : []
    return names.flatMap((name) => (name.endsWith('.git') ? this.get(basename(name, '.git')) : []))
  }

  of(repository: string): Mirror {
    return Object.assign(this.get(repositoryKey(repository)), {
      signingKey: undefined,
      ...this.#committerOf(repository),
      vault: this.vault,
    })
  }
}
