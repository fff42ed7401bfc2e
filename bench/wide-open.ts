/** Budgets and slots for `count` harnesses at once. All else is as shipped. */
export const wideOpen = (count) => ({
  budgets: { chatConcurrency: count, computersPerChat: 2 * count, fleetConcurrency: count },
  pools: [{ name: 'local', kind: 'local', slots: count }],
})

/** Follows a dispatch's lifecycle events to their end, as a client would, and gives them. */
export const untilFinal = (api, id) => api.events(`/chat/dispatches/${id}/events?output=false`)
