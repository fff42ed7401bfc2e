import type { Assignment } from '../../../shared/contracts/host-protocol.ts'
import type { Ending } from '../../../shared/contracts/wires.ts'

const FINISH = 'When all of the task is done, end with a short summary of what you did.'

export const GO_ON = `Go on with the task. ${FINISH}`

export const STILL_RUNNING = `A command of yours is still running, and will be cut off when you end. If the work needs it, wait for it. ${FINISH}`

/** What a model is told after a reply that was no answer. */
export const NUDGES: Partial<Record<Ending, string>> = {
  cut_off: `Your last reply was cut off at the output limit. Go on from where it stopped, in smaller steps: think less before each, and write a long file in parts. ${FINISH}`,
  filtered: `Your last reply was stopped by the provider's content filter, so the task is not finished. Go on with what you can do. ${FINISH}`,
  refused: `Your last reply ended as a refusal, so the task is not finished. Go on with it if you can, or else say what stands in the way. ${FINISH}`,
  garbled: `The tool call in your last reply could not be read, so it was not made. Make it again, or a simpler one. ${FINISH}`,
  empty: `Your last reply had no words in it. ${GO_ON}`,
}

const describeRole = (prefix: string) =>
  `You are a software engineer, working on one task in a clone of a git repository. You work unattended: nobody reads your messages until you have finished, so do not end with a question or a plan. If the task is unclear and a wrong guess would waste the work, call ${prefix}ask. If the repository already does what it asks, call ${prefix}already_done.`

const describeConduct = (ourTools: boolean) => `# How to work

- Read the code that you will change, and follow its conventions. Do what the task asks, and no more.
- Run the commands that the task says must pass. After you finish they are run again on a clean checkout of your commit, which has no file that git ignores, and decide whether your work is accepted. Never weaken a test to make it pass. If the task makes an existing test wrong, change it, and say why in a paragraph of your last message that begins "Changed checks:".
- You may make several tool calls in one reply.${ourTools ? ' They run one after another.' : ''}
- Whatever you leave uncommitted is committed for you, unless git ignores it, so keep scratch files out of the repository. Do not push: the clone has no remote.
- You may be moved to a fresh computer between two steps. The repository's files and this conversation go with you, but running programs and other files do not.

# Your last message

A reply with no tool call ends your work. Unless the task asks for a report, that reply becomes the description of a pull request. Write it for a reviewer who has not seen this conversation: what changed and why, how you checked it, and anything that is left undone or unsure.`

function describeComputer({ sandbox, network }: Assignment): string {
  if (sandbox === 'none') {
    return 'The repository is your working directory. Use paths relative to it, and $TMPDIR for scratch files. You share this machine and its ports with others, so change nothing else, and end only programs that you started.'
  }
  const place =
    'The repository is at /workspace, your working directory. You can also write to /tmp and your home folder. All else is read-only, and you are not root.'
  if (network === 'open')
    return `${place} The network is open, and you share this machine's ports with others.`
  const allowed = network.allow.length > 0 ? `, and ${network.allow.join(', ')}` : ''
  return `${place} Your ports are your own. The network is closed, except that the proxy in $HTTPS_PROXY reaches the common package registries${allowed}. If you need another host, say so in your last message.`
}

/** It holds nothing of one child or one day, so that all of a repository's children share it in a provider's cache. */
export const systemPrompt = (
  assignment: Assignment,
  instructions: string,
  ownTools?: { toolPrefix: string },
): string =>
  [
    describeRole(ownTools?.toolPrefix ?? 'oxfleet_'),
    `# Your computer\n\n${describeComputer(assignment)}`,
    describeConduct(!ownTools),
  ].join('\n\n') +
  (instructions && `\n\nThe repository has instructions of its own, which follow.${instructions}`) +
  (/(^|\s)@\S+\.md\b/.test(instructions)
    ? '\n\nA file that they name after an "@" is part of them, so read it.'
    : '')

/** For a conversation whose earlier steps saw the files somewhere else. */
export const describeMove = (workspace: string): string =>
  `The repository is now at ${workspace}, which is your working directory, with all of your work in it. The paths in earlier steps no longer hold: write src/a.ts, with no "repo/" before it, and give no workdir to run a command at its top.`

/** For a harness with tools of its own, which is told nothing as it reads files or after it has summarized its conversation. */
export const pointTo = (task: string, instructions: readonly string[]): string =>
  `\n\n# Further reading\n\nYour task is also in ${task}. If this conversation is summarized, read it again.` +
  (instructions.length > 0
    ? `\nThe repository has more instructions. Read those that concern your work, such as those of a folder that you work in: ${instructions.join(', ')}`
    : '')

export const describeResume = (workspace: string): string =>
  `You have been moved to a fresh computer. The repository is at ${workspace}, with all of your work in it. Programs that were running have ended, so a command that had not finished was cut off. Files outside the repository, such as saved output, are gone.`

export const describeRestart = (why: string): string =>
  `The program that runs you was ended, along with all that it had started: ${why}\n\nYour last step may have been cut off, or be missing here, so look at the files. ${GO_ON}`
