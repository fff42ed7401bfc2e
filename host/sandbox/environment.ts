import { delimiter, isAbsolute, resolve } from 'node:path'
import type { Env } from './sandbox.ts'

const PASSED = ['LANG', 'LC_ALL', 'TZ', 'JAVA_HOME', 'GOROOT']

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

export function allowedEnv(env: NodeJS.ProcessEnv, path: readonly string[]): Env {
  const passed = PASSED.flatMap((name) => (env[name] ? [[name, env[name]]] : []))
  return {
    ...Object.fromEntries(passed),
    PATH: path.join(delimiter),
    CI: 'true',
    GIT_TERMINAL_PROMPT: '0',
  }
}
