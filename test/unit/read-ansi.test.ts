import { expect, it } from 'vitest'
import { readAnsi } from '../../console/child/read-ansi.ts'

const read = (text) => readAnsi(text.replaceAll('^', '\u001b'))

it.each([
  ['Done\r^[0m\r\nNext', 'Done\nNext'],
  ['abcdef\rXY', 'XYcdef'],
  ['10% of it^[2K^[1G99%', '99%'],
  ['long line\rok^[K', 'ok'],
  ['ab\bc', 'ac'],
  ['^]0;title\u0007^]8;;http://127.0.0.1^\\link^]8;;^\\^[?25l', 'link'],
])('shows %j as %j', (output, shown) => {
  expect(
    read(output)
      .map(({ text }) => text)
      .join(''),
  ).toBe(shown)
})

it('keeps colours, and a reset that a redraw follows', () => {
  expect(read('^[31m1%^[0m\r^[38;5;208m99%^[0m ok').map(({ text, style }) => [text, style.color])).toEqual([
    ['99%', 'rgb(255,135,0)'],
    [' ok', undefined],
  ])
})
