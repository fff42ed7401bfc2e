import { stringify } from '@decimalturn/toml-patch'
import type { Stage } from '../resident/adapter.ts'

export const KEY_VARIABLE = 'OXFLEET_LEASE_KEY'

const DAY_MS = 86_400_000
const FEATURES_OFF = [
  // These download things, run a repository's hooks, or reach beyond the task.
  ...[
    'plugins',
    'apps',
    'hooks',
    'goals',
    'shell_snapshot',
    'image_generation',
    'browser_use',
    'computer_use',
  ],
  // A dearer service, a silence that would pass for a stall, and a message that hangs up on a reply that is paid for.
  ...['fast_mode', 'sleep_tool', 'instant_interrupt'],
]

/** Its `config.toml`. It waits for the relay without end, and never asks again by itself. */
export function composeSettings({ assignment: { model }, slot, gatewayUrl }: Stage): string {
  return stringify({
    model: model.id,
    model_provider: 'oxfleet',
    model_context_window: model.keptTokens + model.maxOutputTokens,
    model_auto_compact_token_limit: model.keptTokens,
    // With "never", it refuses such commands as `rm -f`. Whatever it asks is granted.
    approval_policy: 'on-request',
    // The computer is the sandbox.
    sandbox_mode: 'danger-full-access',
    // A login shell would set PATH anew, and lose the toolchains.
    allow_login_shell: false,
    web_search: 'disabled',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    agents: { enabled: false },
    tools: { update_plan: { enabled: true }, experimental_request_user_input: { enabled: false } },
    skills: { include_instructions: false, bundled: { enabled: false } },
    features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
    shell_environment_policy: { ignore_default_excludes: true, exclude: [KEY_VARIABLE, 'CODEX_HOME'] },
    model_providers: {
      oxfleet: {
        ...{ name: 'oxfleet', base_url: gatewayUrl, env_key: KEY_VARIABLE },
        ...{ stream_idle_timeout_ms: DAY_MS, request_max_retries: 0, stream_max_retries: 0 },
      },
    },
    // Otherwise it runs the MCP commands in the repository's own settings.
    projects: { [slot.computer.paths.workspace]: { trust_level: 'untrusted' } },
  })
}
