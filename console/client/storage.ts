import { useState } from 'react'

// Storage can be full or forbidden. What is kept there is only a convenience, so the page goes on without it.

/** Each tab has its own drafts and its own place. Only the theme and the sign-in's key are shared. */
const storageFor = (name: string) => (name === 'theme' || name === 'key' ? localStorage : sessionStorage)

export function readStored<Value>(name: string): Value | undefined {
  try {
    return JSON.parse(storageFor(name).getItem(`oxfleet ${name}`) ?? '')
  } catch {
    return undefined
  }
}

export function store(name: string, value: unknown): void {
  try {
    storageFor(name).removeItem(`oxfleet ${name}`)
    if (value) storageFor(name).setItem(`oxfleet ${name}`, JSON.stringify(value))
  } catch {}
}

/** State that survives a reload, and a visit to another page. */
export function useStored<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => readStored<Value>(name) ?? initial)
  return [
    value,
    (next) => {
      store(name, next)
      setValue(next)
    },
  ]
}
