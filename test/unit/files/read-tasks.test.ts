import fc from 'fast-check'
import Papa from 'papaparse'
import { describe, expect, it } from 'vitest'
import { findPlan } from '../../../console/compose/plan.ts'
import { readUpload } from '../../../console/compose/read-upload.ts'
import { dispatchRequest } from '../../../shared/contracts/dispatch-request.ts'
import { parse } from '../../../shared/contracts/parse.ts'
import { decodeText } from '../../../shared/files/decode-text.ts'
import { readTasks } from '../../../shared/files/tasks/read-tasks.ts'

const CLEAN = [
  { id: '1', prompt: 'Fix the “café”, then test' },
  { id: '2', prompt: 'Document it', dependsOn: ['1'] },
]
const [{ prompt: FIRST }] = CLEAN
const FILES = {
  'a.json': JSON.stringify(CLEAN, null, '\t'),
  'a.jsonl': `${JSON.stringify(CLEAN[0])}\n\n${JSON.stringify(CLEAN[1])}\n`,
  'a.yaml': `Tasks:\n  - ID: 1\n    Description: ${FIRST}\n    depends_on:\n  - id: 2\n    prompt: Document it\n    Depends On: 1\n`,
  'yaml.md': `tasks:\n  - { id: 1, prompt: "${FIRST}" }\n  - { id: 2, prompt: Document it, dependsOn: [1] }\n`,
  'a.csv': `id,prompt,dependsOn\n1,"${FIRST}",\n2,Document it,1\n`,
  'b.CSV': `Task;;\n;;\n ID ;Description;Depends On\n1;${FIRST};-\n;;\n\n2;Document it;#1\n`,
  'c.csv': `sep=;\nid;prompt;depends_on;;\n1;${FIRST};;;\n2;Document it;1;;\n`,
  'a.tsv': `id\tprompt\tblocked by\n1\t${FIRST}\n2\tDocument it\t1`,
}
const SAVED = {
  plainly: (text) => Buffer.from(text),
  'with a mark and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
}
const tasksIn = (text, name) => readTasks(text, name).data.tasks

describe.each(Object.entries(FILES))('%s', (name, text) => {
  it.each(Object.entries(SAVED))('gives the clean tasks when saved %s', (_, save) => {
    expect(readTasks(decodeText(save(text)), name)).toMatchObject({ data: { tasks: CLEAN }, notes: [] })
  })

  it('gives them when pasted or uploaded in the console', async () => {
    expect(tasksIn(await readUpload(new File([`\ufeff${text}`], name)))).toEqual(CLEAN)
    expect(tasksIn(text)).toEqual(CLEAN)
  })
})

it("reads a tracker's export, and says what it left out", () => {
  const { data, notes, placeOf } = readTasks(
    [
      'Summary,Issue id,Issue key,Status,Priority,Assignee,Description,Inward issue link (Blocks),Inward issue link (Blocks),Scopes,Validate',
      'Lexer,101,OX-1,Done,Low,,Old,,,,',
      'Parser,102,OX-2,To Do,High,,"Two\n""lines""",OX-1,,"src/*.{ts,js}, docs","a; b\nc"',
      'Docs,103,OX-3,In Progress,-3,,,OX-1,OX-2,,',
    ].join('\n'),
    'jira.csv',
  )
  expect(data.tasks).toEqual([
    {
      id: 'OX-2',
      title: 'Parser',
      prompt: 'Two\n"lines"',
      priority: 1,
      writeScopes: ['src/*.{ts,js}', 'docs'],
      validate: ['a; b', 'c'],
    },
    { id: 'OX-3', title: 'Docs', prompt: 'Docs', priority: -3, dependsOn: ['OX-2'] },
  ])
  expect(notes.join(' ')).toMatch(/2 columns: Issue id, Assignee.*Left out 1 row.*prompt of 1 task/)
  expect(placeOf('tasks[1].prompt')).toBe('row 4')
})

it.each([
  ['Fix a\n\n  Fix b: now  ', { tasks: [{ prompt: 'Fix a' }, { prompt: 'Fix b: now' }] }],
  [
    'Add id, title, status\nFix a, b',
    { tasks: [{ prompt: 'Add id, title, status' }, { prompt: 'Fix a, b' }] },
  ],
  [
    'Be brief.\n1. Fix a\n   and its test\n- [ ] Fix b',
    { context: 'Be brief.', tasks: [{ prompt: 'Fix a\n   and its test' }, { prompt: 'Fix b' }] },
  ],
  [
    '  - Return\n  {"a": 1}\n  - Fix b\n\nNo DB.',
    { context: 'No DB.', tasks: [{ prompt: 'Return\n{"a": 1}' }, { prompt: 'Fix b' }] },
  ],
  [
    '# Now\n- [x] Old\n  - detail\n- [ ] Run\n```\n- ls\n```\n<!--\n- [ ] Not yet\n-->\n## Later\n* [ ] Fix b\n- [ ]',
    {
      tasks: [
        { prompt: 'Run\n```\n- ls\n```\n\nListed under: Now' },
        { prompt: 'Fix b\n\nListed under: Later' },
      ],
    },
  ],
  [
    'Rules:\n- No DB\n\n## Tasks\n- [ ] Fix a\n## Links\n- http://x.example',
    { context: 'Rules:\n- No DB\n\n## Tasks\n## Links\n- http://x.example', tasks: [{ prompt: 'Fix a' }] },
  ],
  [
    '- id: a\n  description: Fix a\n  depends_on: b',
    { tasks: [{ id: 'a', prompt: 'Fix a', dependsOn: ['b'] }] },
  ],
  ['```yaml\ntasks:\n  - prompt: Fix a\n```', { tasks: [{ prompt: 'Fix a' }] }],
  ['- id: 007\n  prompt: Fix a', { tasks: [{ id: '007', prompt: 'Fix a' }] }],
  [
    '{"prompt": "Fix a", "validate": "a, b", "for_peers": "Yes"}',
    { tasks: [{ prompt: 'Fix a', validate: ['a, b'], forPeers: true }] },
  ],
  ['{"concurrency": "2", "tasks": []}', { concurrency: 2, tasks: [] }],
  ['backlog: { labels: "" }', { backlog: { labels: '' } }],
  [
    'prompt;cost ceiling (USD)\na;2,50\nb;1,000',
    {
      tasks: [
        { prompt: 'a', costCeilingUsd: 2.5 },
        { prompt: 'b', costCeilingUsd: '1,000' },
      ],
    },
  ],
])('reads %j', (text, request) => {
  expect(readTasks(text).data).toEqual(request)
})

it.each([
  ['a.md', '- [ ] A\n\n* * *\n  - [ ] B\n   - [\xa0] C'],
  ['a.md', '- [x] Done\nBackend:\n  - [ ] A\n  - [ ] B\n  - [ ] C'],
  ['a.md', '---\ntags:\n  - work\n---\n- A\n- B\n- C'],
  ['a.md', '- [ ] A\n- [-] x\n- [x]x\n- [x ] x\n- [✓] x\n- [ ] ~~x~~\n- [ ] B\n- [ ] C'],
  ['a.md', '- A\n- ~~Drop ~/.cache~~\n- ~~x~~ ~~y~~\n- B\n- C'],
  ['a.csv', 'Title,Status,Resolution,Closed At\nA,Reopened,Fixed,\nx,,Fixed,\nB,,,null\nC,,,[ ]'],
  ['a.csv', 'Title,Type,Component\nA,Bug,core\nB,Task,Validation\nC,Bug,core'],
  ['a.csv', 'Title:,Sprint 12\nOwner:,Al\n\nTask,Owner\nA,Al\nB,Al\nC,Al'],
  [undefined, 'Issue Type,Summary,Status\nBug,A,Open\nBug,x,Done\nTask,B,\nTask,C,'],
  [undefined, 'Issue Type,Summary\nBug,A\nTask,B\nTask,C'],
  [
    undefined,
    '| Task | Status |\n|---|:-:|\n| A | |\n| x | ✅ |\n| B | todo |\n\n## Later\n\n| Task | Status |\n|--|--|\n| C | |',
  ],
  ['a.md', 'Notes:\n- Be brief\n\nID | Title\n--- | ---\n1 | A\n2 | B\n3 | `C`'],
  ['a.md', 'ID | Task\n-|-\n**1** | A\n9 | ~~x~~\n\nID | Task | Depends on\n-|-|-\n2 | B | 1\n3 | C |'],
  ['a.md', 'Status | Description\n-|-\n404 | Not found\n\n- A\n- B\n- C'],
  [undefined, '☐ A\n☑ x\n☐ B\n- ✅ x\n☒ x\n☐ C'],
  [undefined, '```\n- A\n- [x] x\n- B\n- C\n```'],
  ['a.md', 'Here you are:\n\n```md\n1. A\n2. B\n3. C\n```\nGood luck'],
  [undefined, '~~~\nA\nB\nC\n~~~'],
  [undefined, '- title: A\n- title: B\n  priority: low\n- id: c\n  title: C'],
  ['a.csv', 'Summary\n\nItem,Description\n1,A\n2,B\n3,C'],
  ['a.csv', 'Name,Notes,Completed At,Status\na,A,,\nx,x,2026-01-02,\nx,x,,✅ Done\nb,B,,Blocked\nc,C,,'],
])('finds just the open tasks in the %s of %j', (name, text) => {
  expect(tasksIn(text, name).map(({ prompt }) => prompt)).toEqual(['A', 'B', 'C'])
})

it('takes no comment out of an item, and no block of lines for one command', () => {
  expect(tasksIn('- [ ] Strip `<!--`\n- [ ] Rename a --> b', 'a.md')).toHaveLength(2)
  const { data } = readTasks('validate: |\n  false\n  true\ntasks: [{ prompt: a }]', 'a.yaml')
  expect(() => parse(dispatchRequest, { ...data, repository: '.' }, 'bad')).toThrow(
    /validate: must be a list/,
  )
})

const laughs = Array.from(
  { length: 12 },
  (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : 'x')}]`,
).join('\n')

it.each([
  [undefined, 'tasks:\n  - prompt: [a\n  - prompt: b', /line 3/],
  ['a.jsonl', '{"prompt": "a"}\n{"prompt": "b"}\n{"prompt"', /^line 3: is not JSON/],
  ['a.yaml', '- prompt: a\n  depends_on: #1\n- prompt: b', /^line 2: "#1" would be cut/],
  ['a.yaml', '- prompt: a\n---\n- prompt: b', /^line 2: "---" begins a second document/],
  ['a.yaml', 'tasks: [Fix a]', /write it as "- prompt: Fix a"/],
  ['a.csv', 'id,prompt\n1,Fix a, then b', /^row 2: has more cells/],
  ['a.csv', 'prompt\nFix a, then b', /^row 2: has more cells/],
  ['a.csv', 'id,prompt\n1,a\n2,"b\n3,c', /^row 3: a quote is not closed/],
  ['a.csv', 'prompt,Prompt\na,b', /two columns called "prompt"/],
  ['a.csv', 'prompt,Depend on\na,b', /did you mean "dependsOn"/],
  ['a.csv', '1,Fix a\n2,Fix b', /has no header/],
  [undefined, 'Tipo,Clave,Resumen\nTarea,ET-1,Uno', /Its first row has: Tipo, Clave, Resumen/],
  [undefined, 'Text\n\n| Task |\n|---|\n| a | b |', /^line 5: has more cells/],
  [undefined, 'Fix this:\n```\nrun()\n```', /^line 2: a code block needs a task/],
  ['a.yaml', '- title: a\n- title: a\n- { title: b, dependsOn: A }', /several tasks called "A"/],
  ['a.md', '# Notes\n\nSome prose.', /has no list of tasks/],
  ['a.ts', 'run()\nstop()', /must hold a list of tasks/],
  ['a.json', '['.repeat(201) + ']'.repeat(201), /nested more than 200/],
  ['a.json', '['.repeat(20_000) + ']'.repeat(20_000), /nested more than 200/],
  ['a.yaml', laughs, /aliases that stand for more than 20000/],
])('names the cause in a bad %s (%#)', (name, text, cause) => {
  expect(() => readTasks(text, name)).toThrow(cause)
})

it.each([
  ['Windows-1252', Buffer.from('café', 'latin1')],
  ['Windows-1251', Buffer.from('cff0e8e2e5f2', 'hex')],
  ['UTF-16', Buffer.from('\ufeffprompt', 'utf16le')],
  ['a stray byte', Buffer.concat([Buffer.from('a — b '), Buffer.from([0xe9])])],
  ['a workbook', Buffer.from('504b030414000600080000002100a4', 'hex')],
])('does not guess at %s', (_, bytes) => {
  expect(() => decodeText(bytes)).toThrow('save it as UTF-8')
})

it('finds the last task file in a reply, and nothing in other code', () => {
  const plan = 'tasks:\n  - prompt: |\n      Run\n      ```\n      ls\n      ```'
  expect(findPlan(`\`\`\`sh\nls\n\`\`\`\nSo:\n\`\`\`yaml\n${plan}\n\`\`\`\nDone.`)).toBe(plan)
  expect(findPlan('```json\n{"name": "x"}\n```')).toBeUndefined()
})

describe('with generated input', () => {
  const pieces = [
    ...',;\t\n"\'#{}[]:-*&| =é',
    '- [ ] ',
    'prompt',
    'tasks',
    'id',
    'status',
    'done',
    '```',
    '<!--',
    '-->',
    '__proto__',
    'constructor',
    'a',
    '1',
  ]
  const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((some) => some.join(''))

  it('gives back any prompts from a table', () => {
    const prompts = fc.array(
      soup.map((text) => `a${text}z`),
      { minLength: 1, maxLength: 5 },
    )
    fc.assert(
      fc.property(prompts, fc.constantFrom(',', ';', '\t'), (prompts, delimiter) => {
        const tasks = prompts.map((prompt, n) => ({ id: `t${n}`, prompt }))
        expect(tasksIn(Papa.unparse(tasks, { delimiter, newline: '\n' }), 'a.csv')).toEqual(tasks)
      }),
      { seed: 12, numRuns: 500 },
    )
  })

  it('gives an object or a cause, and never fails in itself', () => {
    fc.assert(
      fc.property(soup, fc.constantFrom(undefined, 'a.csv', 'a.md', 'a.yaml', 'a.jsonl'), (text, name) => {
        let outcome
        try {
          outcome = Object.getPrototypeOf(readTasks(text, name).data)
        } catch (error) {
          outcome = error instanceof TypeError || error instanceof RangeError ? error : Object.prototype
        }
        expect(outcome).toBe(Object.prototype)
      }),
      { seed: 12, numRuns: 3000 },
    )
  })
})

it.each([
  ['a.csv', 'Title,Priority\nLex,High'],
  ['a.yaml', '- { Summary: Lex, priority: high }'],
  ['a.json', '{"tasks": [{"title": "Lex", "body": "", "priority": "High"}]}'],
])('takes a title for the prompt, and a word for the priority, in %s', (name, text) => {
  expect(readTasks(text, name)).toMatchObject({
    data: { tasks: [{ prompt: 'Lex', priority: 1 }] },
    notes: ['The title is the prompt of 1 task with no description.'],
  })
})

it('leaves a row out only when its "Completed" says so, and names what it cannot read there', () => {
  const [open, done] = [
    ['', 'no', '0%', '50 %', '33.3333%', 'not until 2027'],
    ['yes', 'TRUE', 'x', '✅', '100%', '1/2/26', '2-Jan-26', 'Jan 2', '✓ Al', 'Done'],
  ]
  const rows = [...open, ...done].map((cell) => `is ${cell}.,${cell}`)
  const { data, notes } = readTasks(['Prompt,Completed', ...rows].join('\n'), 'a.csv')
  expect(data.tasks).toEqual(open.map((cell) => ({ prompt: `is ${cell}.` })))
  expect(notes).toContain('Kept the rows with a status of not until 2027.')
})

it('adds notes to a task, and keeps an item that is only partly struck', () => {
  expect(tasksIn('Task,Notes\nLex,low risk\nParse,', 'a.csv')).toEqual([
    { title: 'Lex', prompt: 'Lex\n\nlow risk' },
    { title: 'Parse', prompt: 'Parse' },
  ])
  expect(tasksIn('- [ ] ~~old~~ and new ~~thing~~', 'a.md')).toHaveLength(1)
})

it.each([
  ['false\ntrue', 1],
  ['set -eu\nfalse\ntrue', 0],
  ['false &&\n  true\n', 0],
])('warns when only the last line of %j would count', (command, warnings) => {
  const { notes } = readTasks(JSON.stringify([{ prompt: 'a', validate: [command] }]), 'a.json')
  expect(notes).toEqual(Array(warnings).fill(expect.stringContaining('set -e')))
})

it('takes the columns that the user names, and blockers by their titles', () => {
  const text =
    'Tipo,Clave,Resumen,Estado,Espera\nT,1,Crear,Finalizada,\nT,2,"Sumar, restar",Por hacer,Crear\nT,3,Mostrar,,"Sumar, restar"'
  expect(
    readTasks(text, 'a.csv', 'title=resumen, id=Clave,status=Estado,blocked by=Espera').data.tasks,
  ).toEqual([
    { id: '2', title: 'Sumar, restar', prompt: 'Sumar, restar' },
    { id: '3', title: 'Mostrar', prompt: 'Mostrar', dependsOn: ['2'] },
  ])
  expect(() => readTasks(text, 'a.csv', 'title=Resumen,id=Llave')).toThrow('has no column "Llave"')
  expect(() => readTasks(text, 'a.csv', 'Resumen')).toThrow('names no column')
  expect(tasksIn('- title: Lex\n- { title: Parse, dependsOn: lex }')[1].dependsOn).toEqual(['task-1'])
})
