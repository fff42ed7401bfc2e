import { hostname } from 'node:os'
import { startHost } from '../../host/start-host.ts'
import { explainNoSandbox } from '../../shared/blockers.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { findToken } from '../data-folder.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import type { CommonFlags } from '../settings.ts'
import { serve } from './serve.ts'

export const host = (flags: CommonFlags & { join: string[]; pool?: string; slots?: number; name?: string }) =>
  serve(flags, async (defer, settings, log, signal) => {
    const token = findToken(settings)
    if (!token) throw new OxfleetError('token_missing', "Set OXFLEET_TOKEN to the server's operator token.")
    const prepared = await prepareHost(defer, settings, 'joined')
    const { problem } = prepared.sandboxes
    if (problem) log.warn(explainNoSandbox(problem))
    const { join: urls, pool, slots, name = hostname() } = flags
    const running = await startHost({ ...prepared, urls, token, name, pool, slots, log, signal })
    defer(() => running.stop())
    log.info('the host is ready')
  })
