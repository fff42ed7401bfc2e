import { readFileSync } from 'node:fs'
import { Ajv } from 'ajv'

// GitHub's published OpenAPI description, to which the fake holds both Oxfleet's requests and its own answers.
const path = new URL(
  'description/node_modules/@octokit/openapi/generated/api.github.com.json',
  import.meta.url,
)
const description = JSON.parse(readFileSync(path, 'utf8'), (key, value) => {
  if (key === 'example' || key === 'examples') return undefined
  // Ajv takes OpenAPI's `nullable` only beside a type, and not for a list of values.
  if (value?.nullable === true && Array.isArray(value.enum)) value.enum = [...new Set([...value.enum, null])]
  return value?.nullable === true && !value.type
    ? { anyOf: [{ ...value, nullable: undefined }, { type: 'null' }] }
    : value
})

const ajv = new Ajv({
  strict: false,
  validateFormats: false,
  validateSchema: false,
  inlineRefs: false,
  code: { optimize: false },
})
ajv.addSchema({ components: { schemas: description.components.schemas } }, 'github')
const validators = new Map()

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      )
    : node

function check(schema, value, what) {
  if (!validators.has(schema))
    validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))))
  const validate = validators.get(schema)
  if (!validate(value))
    throw new Error(`${what} does not fit GitHub's description: ${ajv.errorsText(validate.errors)}`)
}

const BLANKS = { string: '', integer: 1, number: 1, boolean: false }

/** Adds the required fields that `value` leaves out. A field that GitHub does not have is an error. */
function fill(node, value) {
  const schema = resolve(node)
  if (schema.title === 'Repository Rule') return value
  if (schema.allOf) return fill(schema.allOf[0], value)
  const choices = schema.oneOf ?? schema.anyOf
  if (value === null || (value === undefined && schema.nullable && !schema.enum)) return null
  if (value === undefined && choices?.some(({ type }) => type === 'null')) return null
  if (choices)
    return fill(choices.find((choice) => resolve(choice).type === typeof value) ?? choices[0], value)
  if (schema.type === 'array') return (value ?? []).map((item) => fill(schema.items, item))
  if (!schema.properties) return value ?? schema.enum?.[0] ?? BLANKS[schema.type] ?? {}
  const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined)
  const unknown = given.find((key) => !schema.properties[key])
  if (unknown) throw new Error(`GitHub has no field "${unknown}" in ${schema.title}`)
  return Object.fromEntries(
    [...(schema.required ?? []), ...given].map((key) => [
      key,
      fill(schema.properties[key] ?? {}, value?.[key]),
    ]),
  )
}

export function operation(method, template) {
  const { parameters = [], requestBody, responses } = description.paths[template][method.toLowerCase()]
  return {
    checkRequest(query, body) {
      for (const [name, value] of query) {
        const parameter = parameters
          .map(resolve)
          .find((parameter) => parameter.in === 'query' && parameter.name === name)
        if (!parameter) throw new Error(`GitHub has no parameter "${name}" here`)
        check(parameter.schema, parameter.schema.type === 'integer' ? Number(value) : value, name)
      }
      const schema = requestBody?.content['application/json'].schema
      if (schema) check(schema, body, 'The request')
      const unknown = Object.keys(body ?? {}).find(
        (key) => !schema || (schema.properties && !schema.properties[key]),
      )
      if (unknown) throw new Error(`GitHub takes no "${unknown}" here`)
    },
    toAnswer(status, value) {
      if (!responses[status]) throw new Error(`GitHub does not answer ${status} here`)
      const schema = resolve(responses[status]).content?.['application/json'].schema
      const whole = schema && fill(schema, value)
      if (schema) check(schema, whole, 'The answer')
      return whole
    },
  }
}
