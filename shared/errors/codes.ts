/** What follows from an error's code. Code that treats some errors differently asks for a trait, and keeps no list. */
export interface Traits {
  /** The HTTP status. 422 if none is given. */
  status?: number
  /** The CLI's exit code when a command ends with this error. 2 if none is given. */
  exitCode?: 3
  /**
   * `never`: another attempt would fail in the same way. `fallback`: the harness was at fault, so another profile may
   * do better. `patiently`: the trouble may pass by itself, so a sync job tries for about an hour.
   */
  retried?: 'never' | 'fallback' | 'patiently'
  /** A child that waits for this reason goes on only when somebody decides or changes something. */
  needsPerson?: true
  /** A child that waits for this reason is `quota-blocked`. */
  isQuota?: true
  /** The work went outside its packet, so its evidence is `drifted`. */
  isDrift?: true
  /** The host was at fault, and not the task. */
  isHostFault?: true
  /** Some of the work is in no checkpoint, so its host keeps the files. */
  keepsWorkspace?: true
  /** The child only shares the fate of another, whose error says more. */
  isKnockOn?: true
  /** A publication that fails so shows `push_failed`. */
  isPushFailure?: true
  /** A write that failed so may have been made all the same. */
  mayHaveWritten?: true
}

const CODES = {
  // Why a child waits
  capacity_deferred: {},
  dependency_not_ready: {},
  capability_unavailable: {},
  write_scope_conflict: {},
  needs_input: { needsPerson: true },
  needs_approval: { needsPerson: true },
  paused: { needsPerson: true },
  write_scope_missing: { needsPerson: true },
  write_scope_not_allowed: { needsPerson: true },
  task_domain_not_allowed: { needsPerson: true },
  task_repository_not_allowed: { status: 403, needsPerson: true },
  cost_ceiling: { status: 402, isQuota: true },
  lanes_exhausted: { status: 503, isQuota: true },
  cloud_quota: { isQuota: true },
  cloud_capacity: { isQuota: true },
  quota_unknown: { isQuota: true },

  // Why an attempt failed
  validation_failed: {},
  setup_failed: {},
  no_changes: {},
  no_report: {},
  merge_conflict: {},
  secret_in_work: {},
  submodule_changed: {},
  lfs_changed: {},
  work_unreadable: {},
  deadline_exceeded: {},
  source_unavailable: {},
  profile_missing: {},
  not_accepted: {},
  hook_refused: {},
  git_unfinished: {},
  checks_changed: {},
  review_findings: {},
  no_review: {},
  no_plan: {},
  file_too_large: { keepsWorkspace: true },
  evidence_mismatch: { isDrift: true },
  out_of_scope: { isDrift: true },
  read_only_changed: { isDrift: true },
  harness_failed: { retried: 'fallback' },
  harness_silent: { retried: 'fallback' },
  reply_unfinished: { retried: 'fallback' },
  harness_looping: { status: 400, retried: 'fallback' },
  sandbox_unavailable: { retried: 'never' },
  checkpoint_failed: { retried: 'never', keepsWorkspace: true },
  nothing_to_merge: { retried: 'never' },
  task_cost_ceiling: { retried: 'never' },
  host_lost: { retried: 'never' },
  workspace_failed: { isHostFault: true },

  // Why a child ended without a verdict
  dependency_failed: { status: 409, isKnockOn: true },
  parent_cancelled: { isKnockOn: true },
  pull_request_ended: { status: 409 },
  drained: {},
  cancelled: {},
  issue_closed: {},
  issue_claimed: {},
  claim_broken: {},

  // Feedback that is no failure, and how a host hears that a lease is over
  follow_up: {},
  guidance: {},
  stopped: {},
  interrupted: {},

  // Git, forges and the webhook
  git_failed: { status: 502, retried: 'patiently', isPushFailure: true },
  forge_unavailable: { status: 502, retried: 'patiently', mayHaveWritten: true },
  webhook_unavailable: { retried: 'patiently' },
  forge_throttled: { status: 429 },
  push_refused: { isPushFailure: true },
  branch_taken: { isPushFailure: true },
  push_failed: {},
  branch_moved: {},
  closeout_failed: {},
  lower_not_published: {},
  base_broken: {},
  not_landable: { status: 409 },
  base_unchecked: {},
  forge_token_refused: {},
  forge_token_doubted: { status: 502, retried: 'patiently' },
  publishing_blocked: {},
  cannot_sign: {},
  stopped_by_comment: {},
  forge_not_found: {},
  forge_refused: {},
  label_not_found: {},
  no_forge: {},
  webhook_refused: {},
  repository_not_found: {},
  ref_not_found: {},
  git_too_old: {},
  lfs_unavailable: {},
  unreadable_reply: {},

  // Machines
  cloud_unavailable: {},
  cloud_refused: {},
  cloud_not_found: {},
  cloud_name_taken: {},
  cloud_stock_out: {},
  pool_removed: {},
  idle: {},
  never_joined: {},
  no_sandbox: {},
  too_old: {},
  unpaid: {},
  vm_ended: {},
  pod_ended: {},
  unschedulable: {},
  slow_start: {},
  image_unavailable: {},

  // Requests that are refused
  invalid_json: { status: 400 },
  idempotency_key_required: { status: 400 },
  context_length_exceeded: { status: 400 },
  unauthorized: { status: 401 },
  token_revoked: { status: 401 },
  forbidden: { status: 403 },
  model_not_allowed: { status: 403 },
  field_not_allowed: { status: 403 },
  not_found: { status: 404 },
  no_work: { status: 404 },
  no_packet: { status: 404 },
  not_claimed: { status: 404 },
  model_gone: { status: 404 },
  already_claimed: { status: 409 },
  already_resumed: { status: 409 },
  checkpoint_conflict: { status: 409 },
  child_final: { status: 409 },
  child_not_final: { status: 409 },
  claim_changed: { status: 409 },
  claim_in_use: { status: 409 },
  dispatch_closed: { status: 409 },
  dispatch_final: { status: 409 },
  dispatch_not_final: { status: 409 },
  idempotency_conflict: { status: 409 },
  no_approval_needed: { status: 409 },
  no_question: { status: 409 },
  not_last_reply: { status: 409 },
  not_open: { status: 409 },
  not_retriable: { status: 409 },
  not_steerable: { status: 409 },
  question_changed: { status: 409 },
  not_dismissible: { status: 409 },
  nothing_to_accept: { status: 409 },
  nothing_to_resume: { status: 409 },
  peer_exists: { status: 409 },
  user_exists: { status: 409 },
  ceiling_is_daily: { status: 409 },
  watch_configured: { status: 409 },
  preview_stale: { status: 409 },
  proposal_decided: { status: 409 },
  reply_in_progress: { status: 409 },
  report_gap: { status: 409 },
  stale_attempt: { status: 409 },
  stale_generation: { status: 409 },
  too_many_tasks: { status: 409 },
  work_expired: { status: 409 },
  artifact_gone: { status: 410 },
  body_too_large: { status: 413 },
  too_many_streams: { status: 429 },
  invalid_request: {},
  invalid_arguments: {},
  invalid_artifact: {},
  digest_mismatch: {},
  concurrency_not_allowed: {},
  task_too_large: {},
  already_delegated: {},
  no_lane: {},
  no_pool: {},
  secret_missing: {},
  secret_too_short: {},

  // A server that fails
  internal_error: { status: 500 },
  lane_failed: { status: 502 },
  bad_reply: { status: 502 },
  unavailable: { status: 503, exitCode: 3 },
  not_oxfleet: {},

  // Commands and start-up
  bad_usage: {},
  invalid_flags: {},
  invalid_config: {},
  invalid_environment: {},
  ambiguous_id: {},
  columns_unknown: {},
  unknown_role: {},
  unreadable_file: {},
  unwritable_file: {},
  config_exists: {},
  config_missing: {},
  key_missing: {},
  token_missing: {},
  url_missing: {},
  program_missing: {},
  no_clone: {},
  no_data: {},
  no_server: {},
  server_stopped: {},
  bad_data_folder: {},
  data_in_use: {},
  data_folder_in_use: {},
  lock_failed: {},
  cannot_listen: {},
  service_failed: {},
  postgres_version_missing: {},
  database_too_new: {},
  database_in_use: {},
  database_unavailable: {},
  redis_unavailable: {},
  no_model: {},
  no_price: {},
  no_window: {},
  no_address: {},
  model_unlisted: {},
  bad_key: {},
  out_of_credit: {},
  lane_unreachable: {},
  trial_failed: {},
  budget_too_low: {},
} as const satisfies Record<string, Traits>

export type ErrorCode = keyof typeof CODES

/** A code from a newer server has no traits. */
export const traitsOf = (code: ErrorCode): Traits => CODES[code] ?? {}
