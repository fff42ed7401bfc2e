import { accessSync, constants, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'

/** Gives undefined for what is gone, or is not ours to read. */
function unlessFailed<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}

const isProgram = (path: string) =>
  unlessFailed(() => {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  })

const linksIn = (folder: string): string[] =>
  (unlessFailed(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) =>
    entry.isSymbolicLink() ? join(folder, entry.name) : [],
  )

/**
 * Where the links in these folders lead, step by step, less what is shown anyway. pipx links a tool from a virtual
 * environment, whose `python` is a link to an interpreter somewhere else again.
 */
export function listLinkedTools(folders: readonly string[], isShown: (path: string) => boolean): string[] {
  const tools: string[] = []
  // The set grows as it is walked.
  const links = new Set(folders.flatMap(linksIn))
  for (const link of links) {
    const target = unlessFailed(() => resolve(realpathSync(dirname(link)), readlinkSync(link)))
    if (!target || !isProgram(target)) continue
    links.add(target)
    if (isShown(target)) continue
    tools.push(target)
    if (basename(dirname(target)) === 'bin')
      for (const sibling of linksIn(dirname(target))) links.add(sibling)
  }
  return tools
}
