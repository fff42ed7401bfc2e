import { existsSync, readFileSync } from 'node:fs'
import { packagePath } from '../../shared/runtime/package-root.ts'

/** The scripted model knows a harness of the ramp of `oxfleet prove` by these words. */
const RAMP_PROMPT = /^This is a load test\. .*`(sleep \d+)`/

export const samplePath = (...parts: string[]): string => packagePath('cli/demo/sample', ...parts)

export interface Turn {
  text: string
  calls: [tool: string, input: object][]
}

const OFF_SCRIPT =
  'I am a script, not a model, and I know only the tasks of the bundled sample. ' +
  'For a real model, set OPENROUTER_API_KEY or add a lane to oxfleet.yaml, and start Oxfleet again.'

/** The next of four turns: read the test, write the module, run the test, and say how that went. */
export function nextTurn(transcript: readonly { role: string; text: string }[], hasTools: boolean): Turn {
  const brief = transcript.find(({ role }) => role === 'user')?.text ?? ''
  const turn = transcript.filter(({ role }) => role === 'assistant').length
  const [, wait] = RAMP_PROMPT.exec(brief) ?? []
  if (hasTools && wait) {
    const command = ['git log -1', wait][turn]
    return command
      ? { text: `I will run ${command}.`, calls: [['bash', { command }]] }
      : { text: 'I ran both commands.', calls: [] }
  }
  const [, name] = /^Write src\/([a-z-]+)\.js/.exec(brief) ?? []
  const solution = samplePath('solutions', `${name}.js`)
  if (!hasTools || !existsSync(solution)) return { text: OFF_SCRIPT, calls: [] }

  const [module, test] = [`src/${name}.js`, `test/${name}.test.js`]
  const todos = [`Read ${test}`, `Write ${module}`, 'Run the test'].map((content) => ({
    content,
    status: 'pending',
    priority: 'high',
  }))
  const turns: Turn[] = [
    {
      text: 'I will read the test first.',
      calls: [
        ['todowrite', { todos }],
        ['read', { filePath: test }],
      ],
    },
    {
      text: `Now I can write ${module}.`,
      calls: [['write', { filePath: module, content: readFileSync(solution, 'utf8') }]],
    },
    {
      text: 'Time to run the test.',
      calls: [['bash', { command: `node ${test} && echo PASSED` }]],
    },
  ]
  const passed = transcript.findLast(({ role }) => role === 'tool')?.text.includes('PASSED')
  const last = { text: `I wrote ${module}, and ${test} ${passed ? 'passes' : 'did not pass'}.`, calls: [] }
  return turns[turn] ?? last
}
