import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { beforeAll, describe, expect, it } from 'vitest'
import { findOpenCode } from '../../host/harnesses/opencode/server-pool.ts'
import { useFleet } from '../support/computer.ts'
import { plainOpenCode } from '../support/plain-opencode.ts'
import { laneFor, turns } from '../support/provider.ts'
import { startStandIn } from '../support/providers/stand-in.ts'
import { makeRepository } from '../support/repository.ts'

// Our edit and patch tools get the same arguments as those built into the pinned OpenCode.

const CODE =
  'function total(items) {\n  let sum = 0\n  for (const item of items) {\n    sum += item.price\n  }\n  return sum\n}\n'
const edit = (oldString, newString, replaceAll) => (filePath) => [
  'edit',
  { filePath, oldString, newString, replaceAll },
]
const patch =
  (body, wrap = (text) => text) =>
  (path) => [
    'apply_patch',
    { patchText: wrap(`*** Begin Patch\n${body.replaceAll('FILE', path)}\n*** End Patch`) },
  ]
const update = (body, wrap) => patch(`*** Update File: FILE\n${body}`, wrap)

/** Each has a file, a call, and what we do better than the built-in tool, if anything. */
const CASES = {
  edit: {
    exact: [CODE, edit('sum = 0', 'sum = 1')],
    'other indentation': [
      CODE,
      edit(
        'for (const item of items) {\nsum += item.price',
        '  for (const it of items) {\n    sum += it.price',
      ),
    ],
    'tabs for spaces': [CODE, edit('\treturn sum', '  return -sum')],
    'spaces at line ends': [
      CODE,
      edit('  let sum = 0  \n  for (const item of items) {', '  for (const item of items) {'),
    ],
    'other spacing within a line': [CODE, edit('sum  +=   item', 'sum -= item')],
    'escaped line breaks': [CODE, edit('  }\\n  return sum', '  }\n  return 0')],
    'escaped quotes': ['say("hi")\n', edit('say(\\"hi\\")', 'say("ho")')],
    'space around it': [CODE, edit('\n\n item.price \n', 'item.cost')],
    'a slip inside a block': [
      CODE,
      edit(
        'function total(items) {\n  let sum = 0;\n  for (const item in items) {\n    sum += item.price;\n  }\n  return sum',
        'function total() {\n  return 0',
      ),
    ],
    'half of a block wrong': ['start\nkeep\nxxxxxxxx\nend\n', edit('start\nkeep\nyyy\nend', 'new')],
    CRLF: [CODE.replaceAll('\n', '\r\n'), edit('  }\n  return sum', '  }\n\n  return sum')],
    'a byte order mark': [`\ufeff${CODE}`, edit('function total', 'function all')],
    everywhere: [CODE, edit('sum', 'all', true)],
    'in two places': [CODE, edit('items', 'rows')],
    nowhere: [CODE, edit('while (true)', 'x')],
    'an unlike block': [CODE, edit('function total(items) {\n  throw new Error()\n  nothing()\n}', 'x')],
    'no old text': [CODE, edit('', 'x')],
    'a new file': [null, edit('', 'new\n')],
    'the start of a longer line': [
      'retries = 10\n',
      edit('retries = 1\n', 'retries = 5\n'),
      'retries = 10\n',
    ],
    'no indentation in either': [
      'if a:\n  b()\n  c()\n',
      edit('b()\nc()', 'b()\nd()'),
      'if a:\n  b()\n  d()\n',
    ],
    'escapes in both': ['a\nb\n', edit('a\\nb', 'a\\nc'), 'a\nc\n'],
    'a dollar in the new text': ['a a\n', edit('a', '$&$$', true), '$&$$ $&$$\n'],
  },
  apply_patch: {
    exact: [
      CODE,
      update('@@\n   let sum = 0\n-  for (const item of items) {\n+  for (const item of items ?? []) {'),
    ],
    'two changes': [
      CODE,
      update('@@ function total(items) {\n-  let sum = 0\n+  let sum = 1\n@@\n-  return sum\n+  return -sum'),
    ],
    'other indentation': [CODE, update('@@\n-sum += item.price\n+    sum += item.cost')],
    'curly quotes': ['say(“hi”) — now\n', update('@@\n-say("hi") - now\n+say("ho")')],
    'the end of the file': ['a\nb\na\n', update('@@\n-a\n+c\n*** End of File'), 'a\nb\nc\n'],
    'only additions': ['a\n', update('@@\n+b')],
    'a blank line too many': ['a\nb\n', update('@@\n a\n-b\n+c\n ')],
    'no last line break': ['a\nb', update('@@\n-b\n+c')],
    'a here-document': ['a\n', update('@@\n-a\n+b', (text) => `cat <<'EOF'\n${text}\nEOF`)],
    'a byte order mark': ['\ufeffa\n', update('@@\n-a\n+b')],
    'a move': ['a\n', update('*** Move to: FILE.moved\n@@\n-a\n+b')],
    'a new file': [null, patch('*** Add File: FILE\n+a\n+\n+b')],
    'a deletion': ['a\n', patch('*** Delete File: FILE')],
    'lines that are not there': [CODE, update('@@\n-nothing\n+x')],
    'a second file that does not fit': ['a\n', update('@@\n-a\n+b\n*** Update File: absent\n@@\n-a\n+b')],
    CRLF: ['a\r\nb\r\n', update('@@\n-a\n+c'), 'c\r\nb\r\n'],
    'context with other indentation': ['  a\nb\n', update('@@\n a\n-b\n+c'), '  a\nc\n'],
    'additions under a heading': [
      'def a():\n  pass\n',
      update('@@ def a():\n+  "Doc"'),
      'def a():\n  "Doc"\n  pass\n',
    ],
    'line numbers': ['a\nb\na\n', update('@@ -3,1 +3,1 @@\n-a\n+c'), 'a\nb\nc\n'],
    'two patches in one': [
      'a\nb\n',
      update('@@\n-a\n+c\n*** End Patch\n*** Begin Patch\n*** Update File: FILE\n@@\n-b\n+d'),
      'c\nd\n',
    ],
    'no @@': ['a\n\nb\n', update(' a\n\n-b\n+c'), 'a\n\nc\n'],
  },
}

describe.each([
  ['edit', 'compatible', 'provider/test-model', 'chat'],
  ['apply_patch', 'openai', 'gpt-5.4', 'responses'],
])('%s', (tool, kind, id, wire) => {
  const cases = Object.entries(CASES[tool]).map(([name, [before, callOn, better]], n) => ({
    name,
    before,
    better,
    path: `file${n}`,
    call: callOn(`file${n}`),
  }))
  const files = Object.fromEntries(
    cases.flatMap(({ path, before }) => (before === null ? [] : [[path, before]])),
  )
  const script = turns({ calls: cases.map(({ call }) => call) })
  const folders = {}
  let provider
  const fleet = useFleet({ files }, async ({ configure }) => {
    provider = await startStandIn(kind, script)
    await configure({
      lanes: [
        { ...laneFor(provider, { id, maxOutputTokens: 30_000 }), ...(kind === 'openai' && { preset: kind }) },
      ],
    })
  })

  beforeAll(async () => {
    const { child } = await fleet.api.run({ tasks: [{ prompt: 'Edit.' }] })
    fleet.repo.git('checkout', '-q', child.result.branch)
    folders.ours = fleet.repo.path

    const env = await plainOpenCode(provider, join(fleet.folder, 'state'), { id, wire })
    folders.theirs = makeRepository(join(fleet.folder, 'theirs'), files).path
    await execa(findOpenCode(), ['run', '--title', 'Edit'], {
      cwd: folders.theirs,
      env,
      extendEnv: false,
      input: 'Edit.',
    })
    expect(provider.requests.at(-1).results).toHaveLength(cases.length)
    await provider.stop()
  })

  it.each(cases)('$name', ({ path, better }) => {
    const read = (folder) =>
      [path, `${path}.moved`].map((name) =>
        existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : null,
      )
    expect(read(folders.ours)).toEqual(better ? [better, null] : read(folders.theirs))
  })
})
