import { posix } from 'node:path'
import picomatch from 'picomatch'

const tidy = (scope: string): string => posix.normalize(scope).replace(/(\/\*\*)*\/?$/, '')

/** Whether every path of `inner` is surely one of `outer`. A scope is a file, a folder or a glob. */
export function covers(outer: string, inner: string): boolean {
  const [wide, narrow] = [tidy(outer), tidy(inner)]
  if (narrow.startsWith('/') || /(^|[/{,(|])\.\.($|[/},)|])/.test(narrow) || narrow.startsWith('!'))
    return false
  if (wide === '.' || wide === '**' || narrow === wide || narrow.startsWith(`${wide}/`)) return true
  return !picomatch.scan(inner).isGlob && picomatch.isMatch(narrow, posix.normalize(outer), { dot: true })
}
