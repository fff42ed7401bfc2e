const BINARY = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei']
const POWERS_OF_TEN: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 }

/** An amount as Kubernetes writes it, such as `500m`, `2Gi` or `1e3`. */
export const QUANTITY = /^(\d+\.?\d*|\.\d+)(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d+))?$/

/** In cores, bytes or pieces. */
export function parseQuantity(text: string): number {
  const [, digits, binary = '', decimal = '', exponent] = QUANTITY.exec(text) ?? []
  return Number(`${digits}e${exponent ?? POWERS_OF_TEN[decimal] ?? 0}`) * 1024 ** (BINARY.indexOf(binary) + 1)
}

/** Kubernetes counts in thousandths, which sums of floats miss. */
export const toThousandths = (amount: number): number => Number(amount.toFixed(3))

/** Bytes get the largest unit that shows them exactly. */
export function formatQuantity(resource: string, amount: number): string {
  if (!/memory|storage|hugepages/.test(resource) || amount === 0) return String(amount)
  const power = BINARY.findLastIndex((_, index) => amount % 1024 ** (index + 1) === 0)
  if (power >= 1) return `${amount / 1024 ** (power + 1)}${BINARY[power]}`
  return amount % 1e6 === 0 ? `${amount / 1e6}M` : String(amount)
}
