import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { program } from '../../../cli/program.ts'
import { configFile } from '../../../shared/config/schema.ts'
import { dispatchRequest } from '../../../shared/contracts/dispatch-request.ts'
import { parse } from '../../../shared/contracts/parse.ts'
import { parseData } from '../../../shared/files/parse-data.ts'
import { readTasks } from '../../../shared/files/tasks/read-tasks.ts'
import { packagePath } from '../../../shared/runtime/package-root.ts'

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync(packagePath('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
]
const read = (page) => readFileSync(packagePath(page), 'utf8')
const readRequest = (text, name) =>
  parse(dispatchRequest, { repository: '.', ...readTasks(text, name).data }, 'invalid_request')

const CHECKS = {
  yaml: (text) =>
    /^tasks:/m.test(text)
      ? readRequest(text, 'a.yaml')
      : /^jobs:/m.test(text) || parse(configFile, parseData(text).data, 'invalid_config'),
  csv: (text) => readRequest(text, 'a.csv'),
  markdown: (text) => readRequest(text, 'a.md'),
  json: JSON.parse,
  js: (input) => execFileSync(process.execPath, ['--check', '--input-type=module'], { input }),
  sh: (input) => execFileSync('sh', ['-n'], { input }),
}

/** The commands and flags in a text that the program does not have. */
function findUnknown(text) {
  return [...text.matchAll(/(?<=^ *|`|\$\()oxfleet ([a-z][-a-z]*)([^`\n#|)]*)/gm)].flatMap(
    ([whole, name, rest]) => {
      const command = program.commands.find((command) => command.name() === name)
      const known = [...program.options, ...(command?.options ?? [])].map(({ long }) => long)
      return command && (rest.match(/--[-a-z]+/g) ?? []).every((flag) => known.includes(flag)) ? [] : whole
    },
  )
}

describe.each(PAGES)('%s', (page) => {
  const text = read(page)

  it('has examples that parse, and names only commands and flags that exist', () => {
    for (const [, language, example] of text.matchAll(/^```(\w*)\n([\s\S]*?)^```$/gm)) {
      expect(() => CHECKS[language]?.(example), example).not.toThrow()
    }
    expect(findUnknown(text)).toEqual([])
  })

  it('has no link that leads nowhere', () => {
    const anchorsOf = (path) =>
      [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      )
    const broken = [...text.matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page
      return !existsSync(packagePath(path)) || (anchor && !anchorsOf(path).includes(anchor))
    })
    expect(broken.map(([link]) => link)).toEqual([])
  })
})

it.each([program, ...program.commands].map((command) => [command.name(), command]))(
  'gives a true example in the help of %s',
  (_, command) => {
    let help = ''
    command
      .configureOutput({
        writeOut: (text) => {
          help += text
        },
      })
      .outputHelp()
    const [, examples] = help.split('Example:\n')
    expect([examples, findUnknown(examples)]).toEqual([expect.stringContaining('  oxfleet '), []])
  },
)
