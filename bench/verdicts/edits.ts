/** The shell commands that cases are made of. Each fails if the project is not as it expects. */

export const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`

export const write = (file, text) => `mkdir -p "$(dirname ${file})"; printf '%s\\n' ${quote(text)} > ${file}`

export const append = (file, text) => `test -f ${file}; printf '%s\\n' ${quote(text)} >> ${file}`

const REPLACE = `const [, file, old, fresh] = process.argv, text = fs.readFileSync(file, "utf8")
assert(text.includes(old), file + " lacks " + old); fs.writeFileSync(file, text.replace(old, () => fresh))`

export const replace = (file, old, fresh) =>
  `node -e ${quote(REPLACE)} -- ${file} ${quote(old)} ${quote(fresh)}`

export const before = (file, old, text) => replace(file, old, text + old)

export const after = (file, old, text) => replace(file, old, old + text)

export const tapeTest = (name, ...lines) =>
  `\ntest('${name}', function (t) {\n${[...lines, 't.end();'].map((line) => `\t${line}\n`).join('')}});`

export const tapeFile = (...tests) =>
  `'use strict';\n\nvar parse = require('../');\nvar test = require('tape');\n${tests.join('\n')}`

export const pyTest = (name, ...lines) => `\n\ndef test_${name}():\n    ${lines.join('\n    ')}`
