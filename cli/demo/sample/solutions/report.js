import { columns } from './columns.js'
import { keywords } from './keywords.js'
import { readingEase } from './reading-ease.js'
import { readingTime } from './reading-time.js'

export const report = (text) =>
  columns([
    ['keywords', keywords(text, 3).join(', ')],
    ['ease', readingEase(text)],
    ['minutes', readingTime(text)],
  ])
