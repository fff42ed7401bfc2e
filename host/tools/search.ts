import { posix } from 'node:path'
import { z } from 'zod'
import { text } from '../../shared/contracts/parse.ts'
import { clip } from '../../shared/text/text.ts'
import { onPath, path } from './files.ts'
import { type Bench, defineTool, MAX_OUTPUT } from './tool.ts'

const SHOWN = 200
const RG = `rg --no-config --hidden --follow --no-messages --glob '!.git'`
const pattern = text(10_000).min(1)

/** Exits with what ripgrep said if a pattern is wrong. Its own exit code would also count a broken link as an error. */
const bounded = (search: string) => `
  [ -d "$file" ] || need_file "$1"
  { said=$({ ${search} | head -n ${SHOWN + 1} >&3; } 2>&1); } 3>&1
  [ -z "$said" ] || fail "$said"`

async function search(
  { slot }: Bench,
  script: string,
  args: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const printed = String(await onPath(slot, bounded(script), args, { signal, maxBytes: 2 ** 22 }))
  return printed
    .split('\n')
    .filter(Boolean)
    .map((line) => line.replace(/^(\.\/)+/, ''))
}

function describe(lines: string[], none: string): string {
  const more = lines.length > SHOWN ? '\n(There are more. Search more narrowly.)' : ''
  return lines.length > 0 ? clip(lines.slice(0, SHOWN).join('\n'), MAX_OUTPUT) + more : none
}

const GLOB_PARTS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' }

/** Given to ripgrep as a glob, `*` would bring back what git ignores. One with no `/` is for a name in any folder. */
function toRegex(glob: string, isAnywhere: boolean): string {
  let depth = 0
  const regex = glob.replace(/\*\*\/?|\[[^\]/]+\]|[*?.+^$()|\\{},[\]]/g, (part) => {
    // In many projects, `[id]` is a folder's name.
    if (/^\[./.test(part)) return `(?:${part.replace('[!', '[^')}|${part.replace(/[.*?[\]]/g, '\\$&')})`
    if (part === ',') return depth > 0 ? '|' : part
    if (part !== '{' && (part !== '}' || depth === 0)) return GLOB_PARTS[part] ?? `\\${part}`
    depth += part === '{' ? 1 : -1
    return part === '{' ? '(?:' : ')'
  })
  return `^${isAnywhere ? '(?:.*/)?' : ''}${regex}`
}

export const glob = defineTool(
  `Lists the files whose paths match a glob, such as "src/**/*.{ts,tsx}", up to ${SHOWN}. One with no "/" matches in every folder. What git ignores is left out, unless you start inside it.`,
  z.object({
    pattern,
    path: path.optional().describe('The folder to start in. By default, the repository.'),
  }),
  async ({ pattern, path = '.' }, bench, { signal }) => {
    const [, fixed = '', rest = ''] = /^([^*?{[]*\/)?(.*)$/s.exec(pattern) ?? []
    const folder = posix.isAbsolute(fixed) ? fixed : posix.join(path, fixed)
    const regex = `${toRegex(rest || '**', !pattern.includes('/'))}$`
    const script = `(cd "$file" && ${RG} --files | rg --no-config -e "$2" | sort)`
    const found = await search(bench, script, [folder, regex], signal)
    const paths = found.map((name) => posix.join(folder, name))
    return describe(paths, 'No files match.')
  },
)

export const grep = defineTool(
  `Searches the text of files for a regular expression in ripgrep's syntax, and gives up to ${SHOWN} lines as path:number:text. What git ignores is left out, unless you start inside it.`,
  z.object({
    pattern,
    path: path.optional().describe('A file or a folder. By default, the repository.'),
    include: text(1000).optional().describe('Only files that match this glob, such as "*.ts".'),
  }),
  async ({ pattern, path = '.', include = '' }, bench, { signal }) => {
    const only = include && '| rg --no-config -e "$3"'
    const script = `{ ${RG} --no-heading -nH --max-columns 400 --max-columns-preview -e "$2" -- "$file" ${only}; }`
    const paths = `${toRegex(include, true)}:\\d+:`
    return describe(await search(bench, script, [path, pattern, paths], signal), 'Nothing matches.')
  },
)
