import type { WireName } from '../../../shared/contracts/wires.ts'
import { chat } from './chat.ts'
import { messages } from './messages.ts'
import { responses } from './responses.ts'
import type { Wire } from './wire.ts'

export const WIRES: Record<WireName, Wire> = { chat, messages, responses }
