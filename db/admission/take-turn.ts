import { type Change, takeTurn } from '../change.ts'

/** Whatever changes what admission may count on, leases or machines, does so in its turn. */
export const takeAdmissionTurn = (change: Change): Promise<void> => takeTurn(change, 'admission')
