export const dataEvent = (data) => `data: ${JSON.stringify(data)}\n\n`
export const namedEvent = (type, fields = {}) => `event: ${type}\n${dataEvent({ type, ...fields })}`
