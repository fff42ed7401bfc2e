import { Command, Option } from 'commander'
import { PRESETS } from '../shared/config/presets.ts'
import { agentName } from '../shared/contracts/harnesses.ts'
import { packageVersion } from '../shared/runtime/package-root.ts'
import { add, addUrl, ago, dollars, port, positive, prices, steps } from './input/flag-values.ts'

const ATTEMPT = ['--attempt <n>', 'refuse unless the work is of this attempt', positive] as const
const HEALTH_PORT = ['--health-port <n>', 'serve /healthz and /readyz on this port', port] as const

export const program = new Command('oxfleet')
  .description('Runs many coding agents at once over a repository and hands back branches and pull requests.')
  .version(packageVersion())
  .option('--config <file>', 'the config (default: the nearest oxfleet.yaml, looking upward)')
  .option('--data <dir>', 'the data folder (default: .oxfleet beside the config)')
  .option('--port <n>', "the API's port (default: 4141, or a free one for a single run)", port)
  .option('--listen <address>', "the API's address (default: 127.0.0.1)")
  .configureHelp({ showGlobalOptions: true })
  .addHelpText('after', '\nExample:\n  oxfleet init\n  oxfleet run tasks.yaml --cost-ceiling 5')
  .exitOverride()

/** Each command loads its own code, so that `status` does not wait for the server's. */
function define(
  usage: string,
  summary: string,
  example: string,
  act: (command: Command) => Promise<number>,
): Command {
  const command = program
    .command(usage)
    .description(summary)
    .addHelpText('after', `\nExample:\n  oxfleet ${example}`)
  return command.action(async () => {
    process.exitCode = await act(command)
  })
}

const withBudgets = (command: Command) =>
  command
    .option('--concurrency <n>', 'how many children may run at once', positive)
    .option('--cost-ceiling <usd>', 'the most that the dispatch may spend', dollars)
    .option('--json', 'print {dispatch, children} alone on stdout')
    .option('--detach', 'dispatch on the running server and return at once')

const harnessOption = (what: string) => new Option('--harness <name>', what).choices(agentName.options)

define('up', 'run the API, all workers and the local host until stopped', 'up --port 8080', async (c) =>
  (await import('./commands/up.ts')).up(c.optsWithGlobals(), (await import('./demo/demo.ts')).welcome),
)
define('down', 'stop the server, which saves its work', 'down', async (c) =>
  (await import('./commands/down.ts')).down(c.optsWithGlobals()),
)
withBudgets(
  define(
    'run [file]',
    "dispatch a task file (- for stdin), one prompt or a forge's issues, and follow it",
    'run tasks.yaml --repo . --cost-ceiling 5\n  oxfleet run --prompt "Fix the typos in README.md"\n  oxfleet run --backlog --label agent --validate "npm test"',
    async (c) => (await import('./commands/run.ts')).run(c.processedArgs[0], c.optsWithGlobals()),
  ),
)
  .option('--repo <repository>', "a path or git URL (default: the file's, else the one you are in)")
  .option('--prompt <text>', 'a task, in place of a file; repeat it for more', add)
  .option('--columns <pairs>', "which of a table's columns is which, such as title=Resumen,status=Estado")
  .option('--origin', "work on the clone's origin, and publish there")
  .option('--dry-run', 'print the tasks and their order, and start nothing')
  .option('--land', 'land each result on the base branch as it comes')
  .addOption(harnessOption('the harness for the tasks that name no profile'))
  .option('--review', 'have a second harness review each change')
  .option('--no-review', 'have none, whatever the file or the config says')
  .option('--backlog', "work the repository's open issues in place of a file")
  .option(
    '--label <name>',
    'take only issues with this label; repeat it to need several (default: oxfleet)',
    add,
  )
  .option('--watch', 'keep taking issues as they are labelled, with --cost-ceiling for each day')
  .option('--hours <from-to>', 'when the watch takes issues, such as 22:00-06:00 (default: always)')
  .option('--all-issues', 'take issues whatever their labels')
  .option('--task-cost-ceiling <usd>', 'the most that any one task may spend', dollars)
  .option('--no-prove', "do not first check that setup and validation pass on the backlog's base")
  .option('--limit <n>', 'take at most this many issues', positive)
  .option('--base <ref>', 'what the work starts from (default: the default branch)')
  .option('--validate <command>', 'what the work must pass; repeat it for more', add)
  .option('--profile <name>', 'the profile of the tasks that name none')
  .option(
    '--goal <id>',
    'the goal whose policy applies, and for which a drained backlog proposes next issues',
  )
define(
  'plan [objective]',
  'have a harness read the repository and write a task file; nothing else starts',
  'plan "Add a --json flag to every command"',
  async (c) => (await import('./commands/plan.ts')).plan(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('--out <file>', 'the new task file (default: plan.yaml, or the next free name)')
  .option('--from <child>', 'fetch the plan that this child has made, in place of an objective')
  .option('--repo <repository>', 'a path or git URL (default: the one you are in)')
  .option('--base <ref>', 'what the work starts from (default: the default branch)')
  .option('--validate <command>', 'what every task must pass; repeat it for more', add)
  .option('--goal <id>', 'the goal whose policy the tasks must meet')
  .option('--profile <name>', "the planner's profile")
  .addOption(harnessOption("the planner's harness"))
  .option('--cost-ceiling <usd>', 'the most that planning may spend', dollars)
  .option('--json', 'print {file, plan, preview}')
define('demo', 'work the bundled sample with a scripted model', 'demo --concurrency 15', async (c) =>
  (await import('./demo/demo.ts')).demo(c.optsWithGlobals()),
)
  .option('--concurrency <n>', 'how many children may run at once (default: 8)', positive)
  .option('--json', 'print {dispatch, children} alone on stdout')
define('status [id]', 'list dispatches, or show one dispatch or child', 'status 3f2a91c0', async (c) =>
  (await import('./commands/status.ts')).status(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('--failed', "list the children whose retries are spent, with each attempt's cause")
  .option('--stats', "show a dispatch's times, retries and utilisation by wave and profile")
  .option('--json', 'print receipts')
define('logs <id>', 'print what a dispatch or a child did', 'logs 3f2a91c0 --follow', async (c) =>
  (await import('./commands/logs.ts')).logs(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('-f, --follow', 'go on until it has ended')
  .option('--json', 'print events, one per line')
define('cancel <id>', 'stop a dispatch or a child, keeping its work', 'cancel 3f2a91c0 --drain', async (c) =>
  (await import('./commands/decide.ts')).cancel(c.processedArgs[0], c.optsWithGlobals()),
).option('--drain', 'let running children finish, and start no more')
withBudgets(
  define(
    'resume <id>',
    "continue a dispatch's unfinished children",
    'resume 3f2a91c0 --cost-ceiling 20',
    async (c) => (await import('./commands/resume.ts')).resume(c.processedArgs[0], c.optsWithGlobals()),
  ),
)
define('report', 'list what needs you, and then what is ready, by risk', 'report --since 12h', async (c) =>
  (await import('./commands/report.ts')).report(c.optsWithGlobals()),
)
  .option(
    '--since <age>',
    'how far back to count spending and cancelled work, such as 30m, 12h or 7d (default: 12h)',
    ago,
  )
  .option('--json', 'print the report')
define('diff <child>', "print a child's changes", 'diff CHILD --stat', async (c) =>
  (await import('./commands/diff.ts')).diff(c.processedArgs[0], c.optsWithGlobals()),
).option('--stat', 'only list the files')
define(
  'dismiss <children...>',
  'take failures, reports and plans off the report',
  'dismiss CHILD',
  async (c) => (await import('./commands/report.ts')).dismiss(c.processedArgs[0], c.optsWithGlobals()),
)
define(
  'checkout <child>',
  "put a child's result or last checkpoint in a git worktree",
  'checkout CHILD --to ../review',
  async (c) => (await import('./commands/checkout.ts')).checkout(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('--to <folder>', 'the new worktree (default: beside the clone)')
  .option(
    '--repo <clone>',
    "your clone (default: the dispatch's repository if it is here, else the one you are in)",
  )
const REPO = [
  '--repo <repository>',
  'a path or git URL (default: the one you are in, and its origin)',
] as const
define(
  'land [ids...]',
  'land dispatches or children on their base branch, or with no id all that is ready here',
  'land 3f2a91c0 --dry-run',
  async (c) => (await import('./commands/land.ts')).land(c.processedArgs[0], c.optsWithGlobals()),
)
  .option(...REPO)
  .addOption(
    new Option('--method <method>', "(default: the repository's, else squash)").choices(['squash', 'merge']),
  )
  .option('--dry-run', 'print the order and the expected conflicts, and land nothing')
  .option('--json', 'print the landings')
define('discard <child>', "drop a child's result, and say what depends on it", 'discard CHILD', async (c) =>
  (await import('./commands/land.ts')).discard(c.processedArgs[0], c.optsWithGlobals()),
).option('--json', 'print what depends on it')
define(
  'clean',
  'remove the branches and worktrees of work that has landed or was discarded',
  'clean --dry-run',
  async (c) => (await import('./commands/land.ts')).clean(c.optsWithGlobals()),
)
  .option(...REPO)
  .option('--dry-run', 'only say what would be removed')
  .option('--json', 'print what was removed and kept')
withBudgets(
  define(
    'retry <child>',
    'continue one child that has ended',
    'retry CHILD --message "Keep the old flag"',
    async (c) => (await import('./commands/resume.ts')).retry(c.processedArgs[0], c.optsWithGlobals()),
  ),
)
  .option('--message <text>', 'what it should do differently')
  .option('--task-cost-ceiling <usd>', "the task's own new ceiling", dollars)
define('answer <child> [text]', "answer a child's question", 'answer CHILD "Use Postgres"', async (c) =>
  (await import('./commands/decide.ts')).answer(c.processedArgs[0], c.processedArgs[1], c.optsWithGlobals()),
)
  .option('--message <text>', 'the answer')
  .option('--question <text>', 'refuse unless the question begins so')
  .option('--json', 'print the receipt')
const decision = (verb: 'approve' | 'accept' | 'reject', summary: string, flags = '') =>
  define(`${verb} <child>`, summary, `${verb} CHILD${flags}`, async (c) =>
    (await import('./commands/decide.ts')).decide(verb, c.processedArgs[0], c.optsWithGlobals()),
  ).option('--json', 'print the receipt')
decision('approve', 'let a production action start')
decision('accept', 'complete a child whose work waits for manual acceptance').option(...ATTEMPT)
decision('reject', 'send such work back', ' --reason "Keep the old flag"')
  .requiredOption('--reason <text>', 'the feedback for its next attempt')
  .option(...ATTEMPT)
  .option('--no-retry', 'fail the child instead')
define(
  'usage',
  "show the lanes' budgets, and what tokens and money went on",
  'usage --since 12h',
  async (c) => (await import('./commands/usage.ts')).usage(c.optsWithGlobals()),
)
  .option('--since <age>', 'count only the last minutes, hours or days, such as 30m, 12h or 7d', ago)
  .option('--json', 'print the usage')
  .addOption(new Option('--csv', 'print every model request, for a spreadsheet').conflicts('json'))
define(
  'goal [id]',
  'list goals, or show, store or change one',
  'goal --objective "Make the parser fast"',
  async (c) => (await import('./commands/goal.ts')).goal(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('--objective <text>', 'what the goal is; with no id, a new goal is stored')
  .option('--name <text>', 'what to call it')
  .option('--archive', 'take it off the list; with no id, list those that are')
  .option('--no-archive', 'put it back')
  .option(
    '--repo <repository>',
    "a new goal's repository (default: the one you are in, or its origin on a forge)",
  )
  .option(
    '--set <key=value>',
    'preview a change to its policy, such as maxChildren=4 or allowedDomains=api,web; repeat it for more',
    add,
  )
  .option('--align-codex', "preview raising your Codex's limit on sub-agents to its maxChildren")
  .option('--apply [preview]', 'make the change, if the goal is still as that preview saw it')
  .option('--json', 'print goals')
define(
  'proposals [id]',
  'list proposed issues, or show, edit, approve or reject one',
  'proposals 9c1d --approve',
  async (c) => (await import('./commands/forge.ts')).proposals(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('--approve', 'make its issue')
  .option('--reject', 'turn it down')
  .option('--title <text>', 'replace its title')
  .option('--body <text>', 'replace its body')
  .option('--label <name>', 'replace its labels; repeat it for more', add)
  .option('--json', 'print proposals')
define('watch [id]', 'list the watches, or stop or start one', 'watch 3f2a91c0 --stop', async (c) =>
  (await import('./commands/watch.ts')).watch(c.processedArgs[0], c.optsWithGlobals()),
)
  .option('--stop', 'take no more issues; work that has begun goes on')
  .addOption(new Option('--start', 'go on now, after a stop or a failure').conflicts('stop'))
  .option('--json', 'print watches')
define('claims', "list a repository's claimed issues, or break a claim", 'claims --break 12', async (c) =>
  (await import('./commands/forge.ts')).claims(c.optsWithGlobals()),
)
  .option('--repo <repository>', 'its URL (default: the origin of the one you are in)')
  .option(
    '--break <issue>',
    'take away the claim on this issue, as after the end of another installation',
    positive,
  )
  .option('--json', 'print claims')
define(
  'token',
  'list, mint or revoke the tokens of users, hosts and peers',
  'token --mint ann --user',
  async (c) => (await import('./commands/token.ts')).token(c.optsWithGlobals()),
)
  .option('--mint <name>', 'make a token, and print it')
  .option('--pool <name>', "the new token's pool (default: the first joined pool)")
  .option('--user', "make it a person's own, for the CLI and the console")
  .option('--read-only', 'let that person only look')
  .option('--peer', 'register an outside agent by that name')
  .option('--capability <name>', 'something that the peer can do; repeat it for more', add)
  .option('--repo <repository>', 'limit the peer to this repository; repeat it for more', add)
  .option('--revoke <id>', 'end a token, and its leases or its sign-ins')
  .option('--json', 'print tokens')
define('mcp', "serve MCP on stdio, with the tools of OXFLEET_TOKEN's holder", 'mcp', async (c) =>
  (await import('./commands/mcp.ts')).mcp(c.optsWithGlobals()),
)
define(
  'agent-context <phase>',
  'print the context for an agent at before_plan, before_delegate or after_delegate_result',
  'agent-context before_plan',
  async (c) =>
    (await import('./commands/agent-context.ts')).agentContext(c.processedArgs[0], c.optsWithGlobals()),
).option('--dispatch <id>', "count only this dispatch, and apply its goal's policy")
define('init', 'write a config for the repository that you are in', 'init --model gpt-5.4', async (c) =>
  (await import('./init/init.ts')).init(c.optsWithGlobals()),
)
  .addOption(harnessOption('the harness for every task (default: opencode, or you are asked)'))
  .option('--add-to <config>', "enter this repository in another folder's config, to share its server")
  .option('--model <id>', "the model, by its provider's id (default: you are asked)")
  .addOption(
    new Option('--provider <name>', 'use only this provider, even for a model that it does not list').choices(
      Object.keys(PRESETS),
    ),
  )
  .option(
    '--prices <in,out[,cached]>',
    "its dollars per million tokens (default: the provider's, or the catalogue's)",
    prices,
  )
  .option('--review', 'have a second harness review each change (default: you are asked)')
  .option('--context-tokens <n>', 'its window, where a local server does not state it', positive)
define('doctor', 'check the config, lanes, sandbox, forges and pools', 'doctor', async (c) =>
  (await import('./doctor/doctor.ts')).doctor(c.optsWithGlobals()),
)
  .option('--live', "also have OpenCode make two tool calls on each lane's models, for a few cents each")
  .option(
    '--cost-ceiling <usd>',
    'the most that --live may put at stake on one model (default: 0.50)',
    dollars,
  )
  .option('--repo <repository>', "also run this repository's setup and validation on its base commit")
  .option('--base <ref>', 'that base (default: the default branch)')
  .option('--json', 'print the findings')
define(
  'prove',
  'ramp a stress test on your lanes and pools, and name what binds',
  'prove --steps 4,8,15 --cost-ceiling 2',
  async (c) => (await import('./prove/prove.ts')).prove(c.optsWithGlobals()),
)
  .option('--steps <list>', 'how many harnesses each step runs at once (default: 4,8,15)', steps)
  .option('--step-seconds <n>', 'end the ramp when a step takes longer (default: 300)', positive)
  .option('--cost-ceiling <usd>', 'the most that the whole ramp may spend (default: 1)', dollars)
  .option('--repo <repository>', 'a repository that the harnesses only read (default: the bundled sample)')
  .option('--profile <name>', 'their profile (default: task)')
  .option('--demo', "use the demo's scripted lanes, and no config")
  .option('--json', 'print the findings')
define('verify', 'replay the journal against the stored receipts', 'verify', async (c) =>
  (await import('./commands/verify.ts')).verify(c.optsWithGlobals()),
).option('--json', 'print the report')
define('api', 'run only the API and the gateway', 'api --listen 0.0.0.0', async (c) =>
  (await import('./commands/serve.ts')).api(c.optsWithGlobals()),
)
define(
  'worker [roles...]',
  'run only workers: admission, provisioning, monitoring, forge (default: all)',
  'worker forge',
  async (c) => (await import('./commands/serve.ts')).worker(c.processedArgs[0], c.optsWithGlobals()),
).option(...HEALTH_PORT)
define('host', 'run only a host', 'host --join http://127.0.0.1:4141 --data /srv/oxfleet-host', async (c) =>
  (await import('./commands/host.ts')).host(c.optsWithGlobals()),
)
  .requiredOption('--join <url>', 'the API; repeat it for each instance to fall back on', addUrl)
  .option('--pool <name>', 'the pool to join (default: the first joined pool, else the first)')
  .option('--slots <n>', "how many leases it takes (default: its pool's slots)", positive)
  .option('--name <name>', "its name (default: this machine's)")
  .option('--capability <name>', 'something that it has, such as gpu; repeat it for more', add)
  .option(...HEALTH_PORT)
  // These two are for the machines of a pool.
  .addOption(new Option('--while-paid').hideHelp())
  .addOption(new Option('--check <sandbox>').choices(['required', 'none']).hideHelp())
