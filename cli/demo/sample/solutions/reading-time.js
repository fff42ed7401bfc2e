import { words } from './words.js'

export const readingTime = (text) => Math.ceil(words(text).length / 200)
