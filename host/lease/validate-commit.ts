import type { Assignment, Extras, Validated } from '../../shared/contracts/host-protocol.ts'
import { describeFailedCommand } from '../../shared/lifecycle/feedback.ts'
import { decidesInstall } from '../../shared/lifecycle/manifests.ts'
import type { BaseChecks } from '../workspace/base-checks.ts'
import { findBaseChecks, listChanges } from '../workspace/base-checks.ts'
import { DROP_FALSE_CHANGES, noteFiles } from '../workspace/capture.ts'
import { runScript } from '../workspace/git-script.ts'
import type { Checked } from '../workspace/slot.ts'
import { Checkpointer } from './checkpointer.ts'
import type { Download } from './make-workspace.ts'
import { notify, openClone, optionsFor, runSetup } from './make-workspace.ts'
import type { Lease } from './work-lease.ts'

/** Prints the trees of the commit and of its files as they are now, and then the tracked paths that differ from `$1`. */
const LIST_MODIFIED = `
  export GIT_INDEX_FILE=.git/oxfleet-index
  cp -p .git/index "$GIT_INDEX_FILE"
  git add --update
  ${DROP_FALSE_CHANGES}
  drop_false_changes HEAD
  git rev-parse 'HEAD^{tree}'
  git write-tree
  git -c core.quotePath=false diff-index --cached --name-only --ignore-submodules "$1"`

const HAS_HOOKS = `
  hooks=$(git config --local core.hooksPath) || hooks=.git/hooks
  if [ -x "$hooks/pre-commit" ] || [ -x "$hooks/commit-msg" ]; then echo yes; fi`

/** The hooks see the whole change as one commit about to be made, so nothing slips past them with --no-verify. */
const RUN_HOOKS = `
  head=$(git rev-parse HEAD) hooks=$(git rev-parse --git-path hooks)
  if [ -x "$hooks/pre-commit" ]; then
    git reset --quiet --soft "$1"
    "$hooks/pre-commit" || { echo "The pre-commit hook exited with $?."; exit 1; }
    git reset --quiet --soft "$head"
  fi
  [ ! -x "$hooks/commit-msg" ] || for commit in $(git rev-list --no-merges --first-parent -20 "$1..$head"); do
    git log -1 --format=%B "$commit" > .git/COMMIT_EDITMSG
    "$hooks/commit-msg" .git/COMMIT_EDITMSG || {
      git log -1 --format='The commit-msg hook refused the message of %h, "%s". Reword it, and commit all of your work yourself.' "$commit"
      exit 1
    }
  done`

type Head = NonNullable<Assignment['checkpoint']>

/** Sets up and validates a checkpoint's commit as CI would: in a new computer, which holds nothing else of the harness's. */
export class CleanValidation {
  readonly #lease: Lease
  readonly #extras: Extras
  readonly #download: Download
  #head: Head

  constructor(lease: Lease, extras: Extras, download: Download, head: Head) {
    this.#lease = lease
    this.#extras = extras
    this.#download = download
    this.#head = head
  }

  async run(): Promise<Validated> {
    const { assignment, slot, stop } = this.#lease
    const { manifest } = this.#head
    const { isPublished, setup, validate } = assignment
    const isChange = isPublished && manifest.head !== manifest.start
    if (validate.length === 0 && !(isChange && setup.length > 0)) return { validation: [] }

    let checks: BaseChecks | undefined
    const made = await this.#setUp(async () => {
      if (isChange && validate.length > 0)
        checks ??= await findBaseChecks(slot, manifest, validate, stop.signal)
    })
    if (made.failed) {
      const message = `Setup fails on a clean checkout of the commit. ${describeFailedCommand(made.failed)}`
      return { validation: [], failure: { code: 'setup_failed', message }, log: made.log }
    }
    let before = setup.length > 0 ? await this.#listModified('HEAD') : undefined
    const setUp = made.lacksSecrets ? null : before?.paths
    if (isChange && before && (await this.#git(HAS_HOOKS))) {
      const refusal = await this.#runHooks(before.files)
      if (refusal) return refusal
      before = await this.#listModified('HEAD')
    }

    const { results: validation, failed, log } = await this.#validate()
    if (failed) return { validation, log }
    const { tree, paths } = await this.#listModified(before?.files ?? 'HEAD')
    if (paths.length > 0) {
      const message = `Validation changes tracked files, so it has not passed the commit as that is. Commit what it changes:\n${paths.slice(0, 50).join('\n')}`
      return { validation, failure: { code: 'validation_failed', message } }
    }
    return { validation, tree, setUp, ...(checks && (await this.#validateWith(checks))) }
  }

  async #validateWith({ files, swapIn }: BaseChecks): Promise<Partial<Validated>> {
    notify(
      this.#lease,
      "The change alters tests or what runs them, so it is validated with the base's versions too.",
    )
    const made = await this.#setUp(swapIn)
    const { failed, log } = made.failed ? made : await this.#validate()
    return failed ? { neededChecks: { files, failure: describeFailedCommand(failed) }, log } : {}
  }

  /** Where it can, it starts from the copy that was set up for the base, which makes setup quick. `onCheckout` runs before any of the commit's code. */
  async #setUp(onCheckout: () => Promise<void>): Promise<Checked & { lacksSecrets?: boolean }> {
    const { assignment, slot } = this.#lease
    const { head: commit, bundle } = this.#head.manifest
    const intake = { keys: [], work: [], workedMs: 0 }
    const atCommit = {
      ...assignment,
      checkpoint: null,
      dependencies: [{ taskId: '', commit, bundle }],
      intake,
    }
    const open = async (isPrepared: boolean) => {
      const { hosts } = await openClone(
        { ...this.#lease, assignment: atCommit },
        this.#extras,
        this.#download,
        isPrepared,
      )
      await onCheckout()
      return hosts
    }
    const needsSecrets = Object.keys(assignment.secrets.setup).length > 0
    const isPrepared = assignment.setup.length > 0 && (slot.sandbox.isConfined || needsSecrets)
    const hosts = await open(isPrepared)
    if (assignment.setup.length === 0 || (isPrepared && commit === assignment.setupCommit))
      return { results: [] }
    if (!isPrepared) return runSetup(this.#lease, hosts)

    const isOutdated = await this.#outdatesSetup(commit)
    if (isOutdated) {
      await open(false)
      const afresh = await runSetup(this.#lease, hosts)
      if (!afresh.failed || !needsSecrets) return afresh
      await open(true)
    }
    const onTop = await runSetup(this.#lease, hosts)
    if (!onTop.failed) return { ...onTop, lacksSecrets: isOutdated }
    // Setup may be unable to run on top of its own result, or without its secrets.
    await open(needsSecrets)
    return needsSecrets ? { results: [], lacksSecrets: true } : runSetup(this.#lease, hosts)
  }

  /** Setup seldom clears away a package that is no longer asked for, or what it has built of a file that is gone. */
  async #outdatesSetup(commit: string): Promise<boolean> {
    const changes = await listChanges(
      this.#lease.slot,
      this.#lease.assignment.setupCommit,
      commit,
      this.#lease.stop.signal,
    )
    return changes.some(({ kind, path }) => kind === 'D' || decidesInstall(path))
  }

  /** What a hook that passes has changed, as a formatter does, is committed, as it would be for a person. */
  async #runHooks(filesBefore: string): Promise<Validated | undefined> {
    const { assignment, slot, stop } = this.#lease
    const { manifest } = this.#head
    const setup = { before: manifest.head, after: await noteFiles(slot, manifest.start, stop.signal) }
    const argv = ['/bin/sh', '-c', RUN_HOOKS, 'sh', manifest.start]
    const { exitCode, output, log } = await slot.check(argv, optionsFor(this.#lease, 'validate'))
    if (exitCode !== 0) {
      const message = `The repository's hook refused the commit:\n${output.trim()}`
      return { validation: [], failure: { code: 'hook_refused', message }, log }
    }
    if ((await this.#listModified(filesBefore)).paths.length === 0) return undefined
    const checkpointer = new Checkpointer({
      ...this.#lease,
      ...manifest,
      assignment: { ...assignment, checkpoint: this.#head },
      setup,
    })
    await checkpointer.store({
      conversation: async () => undefined,
      workedMs: manifest.workedMs,
      summary: manifest.summary ?? '',
    })
    this.#head = checkpointer.head ?? this.#head
    return undefined
  }

  #validate(): Promise<Checked> {
    const { slot, assignment } = this.#lease
    return slot.runAll(assignment.validate, {
      ...optionsFor(this.#lease, 'validate'),
      env: assignment.secrets.validate,
    })
  }

  async #listModified(since: string) {
    const [tree = '', files = '', ...paths] = (await this.#git(LIST_MODIFIED, since)).split('\n')
    return { tree, files, paths }
  }

  async #git(script: string, ...args: string[]): Promise<string> {
    const { slot, stop } = this.#lease
    return String(await runScript(slot, 'workspace_failed', script, args, stop.signal)).trim()
  }
}
