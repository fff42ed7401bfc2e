import { createCipheriv, createDecipheriv, createHash, createHmac } from 'node:crypto'
import querystring from 'node:querystring'
import { OxfleetError } from '../errors/errors.ts'
import { hideUrlCredentials } from '../text/text.ts'

const WITH_CREDENTIALS = /^(https?:\/\/)([^/\s]+)@(.*)$/is
const SEALED = 'sealed:'
const [IV_BYTES, TAG_BYTES] = [12, 16]

/**
 * Encrypts the credentials in a repository's URL, in place, so that the URL can be stored. The key comes from the operator
 * token, which is not in the database. The same URL always gives the same result, since it also names a mirror.
 */
export class UrlVault {
  readonly #readToken: () => string | undefined

  constructor(readToken: () => string | undefined) {
    this.#readToken = readToken
  }

  seal(url: string): string {
    const [, scheme, credentials, rest] = WITH_CREDENTIALS.exec(url) ?? []
    if (!credentials || credentials.startsWith(SEALED)) return url
    const key = this.#key()
    const iv = createHmac('sha256', key).update(url).digest().subarray(0, IV_BYTES)
    const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(originOf(url)))
    const secret = Buffer.concat([cipher.update(credentials), cipher.final()])
    return `${scheme}${SEALED}${Buffer.concat([iv, cipher.getAuthTag(), secret]).toString('base64url')}@${rest}`
  }

  /** Gives any other text back as it is. */
  open(url: string): string {
    const [, scheme, credentials, rest] = WITH_CREDENTIALS.exec(url) ?? []
    if (!credentials?.startsWith(SEALED)) return url
    const sealed = Buffer.from(credentials.slice(SEALED.length), 'base64url')
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.#key(), sealed.subarray(0, IV_BYTES))
      decipher.setAAD(Buffer.from(originOf(url))).setAuthTag(sealed.subarray(IV_BYTES, IV_BYTES + TAG_BYTES))
      return `${scheme}${Buffer.concat([decipher.update(sealed.subarray(IV_BYTES + TAG_BYTES)), decipher.final()])}@${rest}`
    } catch {
      const message = `The credentials for ${scheme}${rest} were stored under another OXFLEET_TOKEN than this process has.`
      throw new OxfleetError('git_failed', message)
    }
  }

  #key(): Buffer {
    return createHash('sha256').update(`repository credentials ${this.#readToken()}`).digest()
  }
}

const originOf = (url: string): string => /^[^/]*\/\/[^/]*/.exec(hideUrlCredentials(url))?.[0] ?? ''

/** Moves a URL's credentials out of git's arguments, which `ps` shows to every user, into a helper that reads the environment. */
export function withoutCredentials(args: readonly string[]): { args: string[]; env: NodeJS.ProcessEnv } {
  const url = args.find((arg) => WITH_CREDENTIALS.test(arg) && URL.canParse(arg))
  if (!url) return { args: [...args], env: {} }
  const { origin, username, password } = new URL(url)
  const helper = `!f() { [ "$1" != get ] || printf 'username=%s\\npassword=%s\\n' "$OXFLEET_GIT_USER" "$OXFLEET_GIT_PASSWORD"; }; f`
  // An empty value drops the user's own helpers, which may still know the password for a URL that has only a name.
  const helpers = [...(password ? [''] : []), helper].flatMap((value) => [
    '-c',
    `credential.${origin}.helper=${value}`,
  ])
  return {
    args: [...helpers, ...args.map((arg) => (arg === url ? hideUrlCredentials(arg) : arg))],
    env: {
      OXFLEET_GIT_USER: querystring.unescape(username),
      OXFLEET_GIT_PASSWORD: querystring.unescape(password),
    },
  }
}
