import { EnvHttpProxyAgent } from 'undici'

/** Obeys `HTTPS_PROXY` and `NO_PROXY`, but never sends a request for this machine to a proxy. */
export const openProxyAgent = (): EnvHttpProxyAgent =>
  new EnvHttpProxyAgent({
    noProxy: `localhost,127.0.0.1,[::1],${process.env.no_proxy ?? process.env.NO_PROXY ?? ''}`,
  })
