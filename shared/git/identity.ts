import { findDefaults } from '../config/repositories.ts'
import type { Config } from '../config/schema.ts'

function toVariables(author: string): Record<string, string> {
  const [, name = '', email = ''] = /^(.*) <(.*)>$/.exec(author) ?? []
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  }
}

export const OWN_IDENTITY = toVariables('Oxfleet <oxfleet@localhost>')

/** The variables under which commits are made for a repository. */
export function identityOf(config: Config, repository: string): Record<string, string> {
  const author = findDefaults(config, repository)?.commitAuthor
  return author ? toVariables(author) : OWN_IDENTITY
}

export const committerOf = (config: Config, repository: string) => ({
  identity: identityOf(config, repository),
  signingKey: findDefaults(config, repository)?.signingKey,
})
