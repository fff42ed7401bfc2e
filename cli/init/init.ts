import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { pricesToday } from '../../shared/config/models.ts'
import { routesOn } from '../../shared/config/routes.ts'
import type { AgentName } from '../../shared/contracts/harnesses.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { parseData } from '../../shared/files/parse-data.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { doctor } from '../doctor/doctor.ts'
import { trialCeilingUsd } from '../doctor/try-models.ts'
import { findOrigin, findUpward } from '../input/find-repository.ts'
import { findAuthor, findCommands, findForge } from '../input/inspect-clone.ts'
import { resolveConfig } from '../input/resolve-config.ts'
import { type CommonFlags, loadEnvironment } from '../input/settings.ts'
import { plain, print } from '../output/terminal.ts'
import { addTo } from './add-to.ts'
import { chooseHarness } from './choose-harness.ts'
import { chooseModel, mayKeepPrompts, type Talk } from './choose-model.ts'
import { composeConfig, describeOffer, type ModelFlags } from './compose-config.ts'
import { findProviders } from './find-providers.ts'

export async function init(
  flags: CommonFlags &
    ModelFlags & { provider?: string; review?: boolean; harness?: AgentName; addTo?: string },
): Promise<number> {
  const gitPath = findUpward('.git')
  const clone = gitPath && dirname(gitPath)
  const path = flags.config ? resolve(flags.config) : join(clone ?? process.cwd(), 'oxfleet.yaml')
  if (existsSync(path))
    throw new OxfleetError(
      'config_exists',
      `${path} exists already. Edit it, or name another file with --config.`,
    )
  if (flags.addTo !== undefined) return addTo(flags.addTo, { clone, path, review: flags.review })
  const { env } = loadEnvironment(dirname(path))

  const origin = clone && (await findOrigin(clone))
  const forge = origin ? findForge(origin, env) : undefined
  const commands = clone ? findCommands(clone) : { setup: [], validate: [] }
  print(`Repository: ${clone ?? 'none here; name one with --repo when you run.'}`)
  const commitAuthor = clone && (await findAuthor(clone))
  if (clone) {
    print(`Commits: by ${commitAuthor ?? 'Oxfleet, since git has no user.name and user.email here.'}`)
    print(`Tests: ${commands.validate[0] ?? 'none found; add a command to "validate".'}`)
    const unset = forge && !env[forge.tokenEnv] ? ', which is not set' : ''
    const found = forge && `${forge.entry.kind}, with the token in ${forge.tokenEnv}${unset}.`
    print(`Forge: ${found ?? 'none found, so results are plain branches.'}`)
  }

  const providers = await findProviders(env, print, flags.provider)
  // A script that gives every answer as a flag must not be left waiting.
  const mayAsk = process.stdin.isTTY && !flags.model
  const { offer, entry, harness, review } = await withQuestions(async (talk) => {
    const offer = await chooseModel(providers, flags, talk)
    const entry = await describeOffer(offer, flags, talk)
    const draft = composeConfig({ offer, entry, repositories: [], commands, review: false, forge: undefined })
    const config = resolveConfig(parseData(draft).data, env)
    const harness = await chooseHarness({ config, env, named: flags.harness, mayAsk }, talk)
    const question = 'Have a second harness review each change, at some cost in tokens? [y/N] '
    return {
      offer,
      entry,
      harness,
      review: flags.review ?? Boolean(clone && mayAsk && isYes(await talk.ask(question))),
    }
  })
  const repositories = clone
    ? [relative(dirname(path), clone) || '.', ...(forge ? [forge.repository] : [])]
    : []
  const text = composeConfig({ offer, entry, harness, repositories, commands, review, commitAuthor, forge })
  const routes = resolveConfig(parseData(text).data, env).lanes.flatMap(routesOn)
  try {
    writeFileSync(path, text, { flag: 'wx' })
  } catch (error) {
    throw new OxfleetError('unwritable_file', `${path} cannot be written: ${messageOf(error)}`)
  }
  for (const { name, lane, model } of routes) {
    const { inputUsdPerMTok, outputUsdPerMTok } = pricesToday(model)
    print(
      `Model: ${name} on ${lane.name}, at $${inputUsdPerMTok} in and $${outputUsdPerMTok} out a million tokens.`,
    )
  }
  if (mayKeepPrompts(offer))
    print(
      `${offer.model.id} is a preview or free model: its provider may keep your prompts, and your code in them.`,
    )
  if (offer.provider.preset === 'azure' && flags.model)
    print('If your deployment has another name than its model, give that as the model\'s "id".')
  print(`Wrote ${path}. \`oxfleet doctor${clone ? ' --repo .' : ''}\` tries it, and costs nothing.`)

  const costCeiling = Math.max(...routes.map(({ model }) => trialCeilingUsd(model)))
  print(
    `\`oxfleet doctor --live\` also has the model make two tool calls, for at most ${formatUsd(costCeiling)}.`,
  )
  const isWanted = mayAsk && isYes(await withQuestions(({ ask }) => ask('Run that now? [y/N] ')))
  return isWanted ? doctor({ ...flags, config: path, live: true, costCeiling }) : 0
}

const isYes = (answer = ''): boolean => /^y/i.test(answer)

/** Answers may be typed or piped in. */
async function withQuestions<T>(converse: (talk: Talk) => Promise<T>): Promise<T> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  const lines = terminal[Symbol.asyncIterator]()
  try {
    const ask = async (question: string) => {
      if (process.stdin.isTTY) {
        terminal.setPrompt(plain(question))
        terminal.prompt()
      } else print(question)
      const { done, value } = await lines.next()
      return done ? undefined : value.trim()
    }
    return await converse({ ask, say: print })
  } finally {
    terminal.close()
  }
}
