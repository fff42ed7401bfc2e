import type { Destination } from '../../shared/contracts/computer-terms.ts'

const HOSTS = {
  javascript:
    'registry.npmjs.org registry.npmjs.com registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org',
  python: 'pypi.org pypi.python.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com',
  rust: 'index.crates.io static.crates.io static.rust-lang.org',
  go: 'proxy.golang.org sum.golang.org',
  java: 'repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org maven.google.com',
  ruby: 'rubygems.org index.rubygems.org',
  dotnet: 'api.nuget.org globalcdn.nuget.org',
  others: 'repo.packagist.org repo.hex.pm builds.hex.pm pub.dev hackage.haskell.org cloud.r-project.org',
}

/** Where the common package managers download from. No forge is among them: it takes anybody's uploads. */
export const REGISTRIES: Destination[] = Object.values(HOSTS)
  .flatMap((hosts) => hosts.split(' '))
  .flatMap((host) => [80, 443].map((port) => ({ host, port })))
