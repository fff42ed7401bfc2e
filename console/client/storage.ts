import { useState } from 'react'

// Storage can be full or forbidden. What is kept there is only a convenience, so the page goes on without it.

export function readStored<Value>(name: string): Value | undefined {
  try {
    return JSON.parse(localStorage.getItem(`oxfleet ${name}`) ?? '')
  } catch {
    return undefined
  }
}

export function store(name: string, value: unknown): void {
  try {
    localStorage.removeItem(`oxfleet ${name}`)
    if (value) localStorage.setItem(`oxfleet ${name}`, JSON.stringify(value))
  } catch {}
}

/** State that survives a reload. */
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
