import { expect, it } from 'vitest'
import { followCommands, isTest, listChangedChecks } from '../../shared/lifecycle/checks.ts'

it('knows tests from sources by their paths', () => {
  const tests =
    'test/a.js pkg/spec/a.rb a.cy.ts src/a.e2e-spec.ts a.test-d.ts features/a.feature t/a.t Tests/A.swift fixtures/a.json a_test.go src/test_a.py'
  const sources = 'src/spec/parser.ts src/ab-test.ts openapi.spec.yaml src/latest.ts contest/a.py'
  expect(`${tests} ${sources}`.split(' ').filter(isTest)).toEqual(tests.split(' '))
})

it("takes for checks only the programs that validation reaches, and never the package's own", () => {
  const scripts = {
    start: 'node server.js',
    pretest: 'node gen.js',
    test: 'run-s check:*',
    'check:cli': 'node cli.js && make ci',
  }
  const makefile = 'run:\n\tpython app.py\nci: unit\n\t@true\nunit:\n\tpython suite.py\n'
  const changes = 'server.js gen.js cli.js app.py suite.py'
    .split(' ')
    .map((path) => ({ path, isAdded: false }))
  const { restore } = listChangedChecks(changes, followCommands(['npm test'], scripts, makefile), new Set(), [
    './cli.js',
  ])
  expect(restore).toEqual(['gen.js', 'suite.py'])
})
