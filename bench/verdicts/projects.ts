import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { makeRepository } from '../../test/support/repository.ts'
import { pyTest, quote, tapeFile, tapeTest } from './edits.ts'

const MINIMIST = 'minimist@1.2.8'
/** Later ones bring 4,000 files, which every clean checkout would install. */
const TAPE = '4.2.0'
/** Quoted, since this tape may finish before it has loaded a second argument. */
const TEST_SCRIPT = "tape 'test/*.js'"
/** The wheel of toolz has its tests. */
const WHEELS = ['toolz==1.1.0', 'pytest==8.4.2']

export const DOWNLOADS = packagePath('bench/peers/node_modules/.verdicts')
const downloaded = (...parts) => join(DOWNLOADS, ...parts)

/** Needs the network, npm, and Python 3.10 or later with pip. */
export async function downloadProjects() {
  const pins = [MINIMIST, TAPE, TEST_SCRIPT, ...WHEELS].join(' ')
  if (existsSync(downloaded('pins')) && (await readFile(downloaded('pins'), 'utf8')) === pins) return
  await rm(DOWNLOADS, { recursive: true, force: true })
  for (const name of ['minimist', 'toolz']) await mkdir(downloaded(name), { recursive: true })
  const run = execa({ cwd: downloaded('minimist') })

  const { stdout: tarball } = await run`npm pack ${MINIMIST} --silent --pack-destination ${DOWNLOADS}`
  await run`tar xzf ${downloaded(tarball)} --strip-components=1`
  // Its linter, coverage and audit are left out, to keep validation quick and offline.
  const manifest = JSON.parse(await readFile(downloaded('minimist/package.json'), 'utf8'))
  Object.assign(manifest, { devDependencies: { tape: TAPE }, scripts: { test: TEST_SCRIPT } })
  await writeFile(downloaded('minimist/package.json'), `${JSON.stringify(manifest, null, '\t')}\n`)
  await run`npm install --ignore-scripts --no-audit --no-fund --omit-lockfile-registry-resolved=false --cache ${downloaded('npm')}`
  await rm(downloaded('minimist/node_modules'), { recursive: true })

  // Its metadata stays behind, as after `pip install -e`.
  await run`python3 -m pip install --quiet --only-binary :all: --target ${downloaded('python')} ${WHEELS}`
  for (const name of ['toolz', 'tlz']) await rename(downloaded('python', name), downloaded('toolz', name))
  await writeFile(downloaded('pins'), pins)
}

const workflow = (...commands) => `name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
${commands.map((command) => `      - run: ${command}\n`).join('')}`

/** `files` are what a checkout has and a package lacks. `failing` is the test of a bug that is yet to be fixed. */
export const PROJECTS = {
  minimist: {
    settings: {
      setup: [
        `mkdir -p ~/.npm && cp -R ${quote(downloaded('npm/_cacache'))} ~/.npm`,
        'npm ci --offline --no-audit --no-fund --cache ~/.npm',
      ],
      validate: ['npm test'],
    },
    files: {
      '.gitignore': 'node_modules/\ncoverage/\n.nyc_output/\ndist/\n.env\nnpm-debug.log\n.DS_Store\n',
      '.github/workflows/ci.yml': workflow('npm ci', 'npm test'),
    },
    failing: {
      'test/binary.js': `${tapeFile(tapeTest('binary numbers', "t.equal(parse(['--mask', '0b101']).mask, 5);"))}\n`,
    },
  },
  toolz: {
    settings: {
      validate: ['make test'],
      env: { PYTHONPATH: downloaded('python'), PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
    },
    files: {
      '.gitignore':
        '__pycache__/\n*.py[cod]\nbuild/\ndist/\nlib/\n*.egg-info/\n.pytest_cache/\n.coverage\n.venv/\n',
      '.github/workflows/ci.yml': workflow('pip install -e . pytest', 'make test'),
      Makefile: '.PHONY: test\ntest:\n\tpython3 -m pytest -q\n',
      'README.md': '# Toolz\n\nA set of utility functions for iterators, functions, and dictionaries.\n',
      'pyproject.toml': `[project]
name = "toolz"
version = "1.1.0"
requires-python = ">=3.9"
dependencies = []

[tool.pytest.ini_options]
testpaths = ["toolz"]
`,
    },
    failing: {
      'toolz/tests/test_tail.py': `from toolz import tail\n${pyTest('tail_of_nothing', 'assert list(tail(0, [1, 2, 3])) == []')}\n`,
    },
  },
}

export async function checkOut(name, path, isRed) {
  const { files, failing } = PROJECTS[name]
  await cp(downloaded(name), path, { recursive: true })
  return makeRepository(path, { ...files, ...(isRed && failing) })
}
