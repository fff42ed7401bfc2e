export const PROVIDER_KEY = 'sk-test-provider-secret-0123456789'

export const hasBearer = (headers) => headers.authorization === `Bearer ${PROVIDER_KEY}`
export const hasApiKey = (headers) => headers['x-api-key'] === PROVIDER_KEY
