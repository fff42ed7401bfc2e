import { write } from './provider.ts'

export const FILES = { 'README.md': 'Greetings.\n', 'src/hello.js': "export const hello = () => 'Hello'\n" }

const task = (id, more) => ({
  id,
  title: `Add ${id}`,
  prompt: `Write src/${id}.js`,
  writeScopes: [`src/${id}.js`],
  ...more,
})

const PLAN = {
  context: 'Each greeting is one function.',
  tasks: [
    task('bye', { files: ['src/hello.js:1'], validate: ['node --check src/bye.js'] }),
    task('thanks'),
    task('index', { dependsOn: ['bye', 'thanks'], files: ['src/bye.js'] }),
  ],
}
const FAULTY = {
  ...PLAN,
  tasks: [task('a', { files: ['src/none.js'] }), task('b', { writeScopes: ['src'] })],
}

/** A model that reads the code, hands in a faulty plan and then a good one, and later works that plan's tasks. */
export function planAndWork({ turn, users }) {
  const [, name] = /Write src\/(\w+)\.js/.exec(users[0]) ?? []
  const replies = name
    ? [write(`src/${name}.js`, `export const ${name} = () => '${name}'\n`), { text: `I wrote ${name}.` }]
    : [
        { calls: [['read', { filePath: 'src/hello.js' }]] },
        ...[FAULTY, PLAN].map((plan) => ({ calls: [['oxfleet_plan', plan]] })),
        { text: 'Two greetings side by side, and then their index.' },
      ]
  return replies[turn - 1] ?? replies.at(-1)
}
