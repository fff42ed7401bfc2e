import { existsSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { resolveConfig } from '../../shared/config/resolve.ts'
import { messageOf, OxfleetError } from '../../shared/errors.ts'
import { parseData } from '../../shared/files/parse-data.ts'
import { findOrigin } from '../find-repository.ts'
import { findUpward } from '../find-upward.ts'
import type { Prices } from '../flag-values.ts'
import { type CommonFlags, loadEnvironment } from '../settings.ts'
import { plain, print } from '../terminal.ts'
import { type Ask, chooseModel, mayKeepPrompts } from './choose-model.ts'
import { composeConfig } from './compose-config.ts'
import { findCommands } from './find-commands.ts'
import { findForge } from './find-forge.ts'
import { findProviders } from './find-providers.ts'

export async function init(
  flags: CommonFlags & { model?: string; provider?: string; prices?: Prices },
): Promise<number> {
  const gitPath = findUpward('.git')
  const clone = gitPath && dirname(gitPath)
  const path = flags.config ? resolve(flags.config) : join(clone ?? process.cwd(), 'oxfleet.yaml')
  if (existsSync(path))
    throw new OxfleetError(
      'config_exists',
      `${path} exists already. Edit it, or name another file with --config.`,
    )
  const { env } = loadEnvironment(dirname(path))

  const origin = clone && (await findOrigin(clone))
  const forge = origin ? findForge(origin, env) : undefined
  const commands = clone ? findCommands(clone) : { setup: [], validate: [] }
  print(`Repository: ${clone ?? 'none here; name one with --repo when you run.'}`)
  if (clone) print(`Tests: ${commands.validate[0] ?? 'none found; add a command to "validate".'}`)
  if (clone)
    print(
      `Forge: ${forge ? `${forge.entry.kind}, with the token in ${forge.tokenEnv}${env[forge.tokenEnv] ? '' : ', which is not set'}.` : 'none found, so results are plain branches.'}`,
    )

  const providers = await findProviders(env, print, flags.provider)
  const choice = await withQuestions((ask) => chooseModel(providers, flags, { ask, say: print }))
  const repositories = clone
    ? [relative(dirname(path), clone) || '.', ...(forge ? [forge.repository] : [])]
    : []
  const text = composeConfig({ choice, repositories, commands, forge })
  resolveConfig(parseData(text).data, env)
  try {
    writeFileSync(path, text, { flag: 'wx' })
  } catch (error) {
    throw new OxfleetError('unwritable_file', `${path} cannot be written: ${messageOf(error)}`)
  }
  const { inputUsdPerMTok, outputUsdPerMTok } = choice.prices
  print(
    `Model: ${choice.model.id} on ${choice.provider.preset}, at $${inputUsdPerMTok} in and $${outputUsdPerMTok} out a million tokens.`,
  )
  if (mayKeepPrompts(choice.model))
    print(
      `${choice.model.id} is a preview or free model: its provider may keep your prompts, and your code in them.`,
    )
  print(`Wrote ${path}. \`oxfleet doctor${clone ? ' --repo .' : ''}\` tries it, and costs nothing.`)
  return 0
}

/** Answers may be typed or piped in. */
async function withQuestions<T>(talk: (ask: Ask) => Promise<T>): Promise<T> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  const lines = terminal[Symbol.asyncIterator]()
  try {
    return await talk(async (question) => {
      if (process.stdin.isTTY) {
        terminal.setPrompt(plain(question))
        terminal.prompt()
      } else print(question)
      const { done, value } = await lines.next()
      return done ? undefined : value.trim()
    })
  } finally {
    terminal.close()
  }
}
