import { Monitor, Moon, Sun } from 'lucide-react'
import { useLayoutEffect, useState } from 'react'
import { readStored, store } from '../client/storage.ts'

const THEMES = Object.entries({ system: Monitor, light: Sun, dark: Moon })

export interface Theme {
  chosen: string
  choose(name: string): void
}

export function useTheme(): Theme {
  const [chosen, setChosen] = useState(() => readStored<string>('theme') ?? 'system')
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen
  }, [chosen])
  function choose(name: string): void {
    store('theme', name)
    setChosen(name)
  }
  return { chosen, choose }
}

export function ThemePicker({ chosen, choose }: Theme) {
  return (
    <div className="tabs themes">
      {THEMES.map(([name, Icon]) => (
        <button
          key={name}
          type="button"
          aria-label={`Theme: ${name}`}
          aria-pressed={name === chosen}
          onClick={() => choose(name)}
        >
          <Icon />
        </button>
      ))}
    </div>
  )
}
