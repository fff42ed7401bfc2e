import { statSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { isSeq, parseDocument, stringify } from 'yaml'
import { findDefaults, locate } from '../../shared/config/repositories.ts'
import { configFile } from '../../shared/config/schema.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { tidy } from '../../shared/files/tidy.ts'
import { findAdvert } from '../input/data-folder.ts'
import { findOrigin } from '../input/find-repository.ts'
import { findAuthor, findCommands, findForge } from '../input/inspect-clone.ts'
import { readText } from '../input/read-files.ts'
import { resolveConfig } from '../input/resolve-config.ts'
import { loadSettings } from '../input/settings.ts'
import { print } from '../output/terminal.ts'

/** Enters a clone in another folder's config, which keeps its comments, and leaves at `path` a config that stands for that one. */
export async function addTo(
  given: string,
  { clone, path, review }: { clone: string | undefined; path: string; review: boolean | undefined },
): Promise<number> {
  if (!clone) throw new OxfleetError('no_clone', 'Run this in the repository that is to be added.')
  const named = statSync(given, { throwIfNoEntry: false })?.isDirectory()
    ? join(given, 'oxfleet.yaml')
    : given
  const { config, configPath = resolve(named), dataDir, env } = loadSettings({ config: named })
  const origin = await findOrigin(clone)
  const located = origin ? locate(config, origin) : undefined
  const forge = origin && !located ? findForge(origin, env) : undefined
  const address = located ? `${located.forge.url}/${located.owner}/${located.name}` : forge?.repository
  const terms = { ...findCommands(clone), review, commitAuthor: await findAuthor(clone) }

  const document = parseDocument(readText(configPath))
  function append(key: string, entry: object): void {
    if (!isSeq(document.get(key))) document.set(key, document.createNode([]))
    document.addIn([key], document.createNode(entry))
  }
  const urls = [clone, address].flatMap((url) => (url && !findDefaults(config, url) ? url : []))
  for (const url of urls) append('repositories', { url, ...terms })
  if (forge) append('forges', forge.entry)
  resolveConfig(tidy(configFile, document.toJS()), env)
  try {
    if (urls.length > 0) writeFileSync(configPath, document.toString({ lineWidth: 0 }))
    const pointer = stringify({ use: relative(dirname(path), configPath) })
    writeFileSync(
      path,
      `# Commands in this repository use the server and the data of that config.\n${pointer}`,
      { flag: 'wx' },
    )
  } catch (error) {
    throw new OxfleetError('unwritable_file', `The config cannot be written: ${messageOf(error)}`)
  }
  print(
    urls.length > 0
      ? `Added to ${configPath}: ${urls.join(' and ')}`
      : `${configPath} has this repository already.`,
  )
  print(`Tests: ${terms.validate[0] ?? 'none found; add a command to its "validate".'}`)
  if (forge && !env[forge.tokenEnv])
    print(
      `Its forge takes a token from ${forge.tokenEnv}, which is not set. Put it in the .env beside that config.`,
    )
  const isUp = (await findAdvert(dataDir)) !== undefined
  print(
    `Wrote ${path}, which points there. ${isUp ? 'The running server takes the change up by itself.' : '`oxfleet up` starts the server.'}`,
  )
  return 0
}
