import { expect, it } from 'vitest'
import { findSettled } from '../../shared/lifecycle/settled.ts'

const piece = (id, more) => ({
  id,
  state: 'completed',
  isClosed: true,
  landing: null,
  continues: null,
  ...more,
})
const LANDED = { landing: 'landed' }

it.each([
  ['nothing that waits for a person', [piece('a'), piece('b', { state: 'cancelled' })], [], []],
  ['nothing on its way to its target', [piece('a', { hasPullEnded: true, landing: 'staged' })], [], []],
  ['nothing whose dispatch is open', [piece('a', { ...LANDED, isClosed: false })], [], []],
  ['a review with its author', [piece('a', LANDED), piece('b', { isAncillary: true })], ['ba'], ['a', 'b']],
  [
    'work that was not pushed, once it is dismissed',
    [piece('a', { isUnpublished: true, isDismissed: true })],
    [],
    ['a'],
  ],
  ['no review without its author', [piece('a'), piece('b', { isAncillary: true })], ['ba'], []],
  [
    'a failure whose retry has landed',
    [piece('a', { state: 'failed' }), piece('b', { ...LANDED, continues: 'a' })],
    ['ba'],
    ['a', 'b'],
  ],
  [
    'no result whose failed retry was dismissed',
    [piece('a'), piece('b', { state: 'failed', isDismissed: true, continues: 'a' })],
    ['ba'],
    [],
  ],
  [
    'nothing that open work builds on, however far',
    [piece('a', LANDED), piece('b', LANDED), piece('c'), piece('d', LANDED)],
    ['ba', 'cb'],
    ['d'],
  ],
  ['nothing that is linked to a child elsewhere', [piece('a', LANDED)], ['za'], []],
  [
    'no follow-up that missed the merge',
    [
      piece('a', { hasPullEnded: true, state: 'cancelled' }),
      piece('b', { hasPullEnded: true, isUnpublished: true }),
    ],
    [],
    [],
  ],
])('settles %s', (_, pieces, links, settled) => {
  expect([
    ...findSettled(
      pieces,
      links.map((link) => [...link]),
      new Date(),
    ).settled,
  ]).toEqual(settled)
})

it('prunes linked children only when the last of them has been settled for long enough', () => {
  const pieces = [1, 9, 1].map((at, n) => piece('abc'[n], { ...LANDED, settledAt: new Date(at) }))
  expect([...findSettled(pieces, [['b', 'a']], new Date(5)).due]).toEqual(['c'])
})
