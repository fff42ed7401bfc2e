import { statSync } from 'node:fs'
import { delimiter, isAbsolute, resolve } from 'node:path'
import type { Env } from './sandbox.ts'

const PASSED = ['LANG', 'LC_ALL', 'TZ', 'JAVA_HOME', 'GOROOT']
const CERTIFICATES = [
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'PIP_CERT',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
]

/** `npm start` puts Oxfleet's own dependencies on PATH, and they are no toolchain of the user's. */
export function searchPath(env: NodeJS.ProcessEnv): string[] {
  const folders = [...(env.PATH ?? '').split(delimiter), '/usr/bin', '/bin']
  return [
    ...new Set(
      folders
        .filter((folder) => isAbsolute(folder) && !folder.includes('/node_modules/'))
        .map((folder) => resolve(folder)),
    ),
  ]
}

export function allowedEnv(env: NodeJS.ProcessEnv): Env {
  const passed = PASSED.flatMap((name) => (env[name] ? [[name, env[name]]] : []))
  return { ...Object.fromEntries(passed), CI: 'true', GIT_TERMINAL_PROMPT: '0' }
}

/** A company's proxy or mirror may need its own certificates to be trusted. */
export function certificateEnv(env: NodeJS.ProcessEnv): Env {
  const isFile = (path: string) => isAbsolute(path) && statSync(path, { throwIfNoEntry: false })?.isFile()
  return Object.fromEntries(
    CERTIFICATES.map((name): [string, string] => [name, env[name] ?? '']).filter(([, path]) => isFile(path)),
  )
}
