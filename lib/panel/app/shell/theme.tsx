import { SunMoon } from 'lucide-preact';
import type { JSX } from 'preact';
import { Button } from '../ui/button.tsx';

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
}

/** Switching back to what the system uses follows the system again. */
function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (localStorage.getItem('theme') ?? system) === 'dark' ? 'light' : 'dark';
  if (next === system) localStorage.removeItem('theme');
  else localStorage.setItem('theme', next);
  applyTheme();
}

export function ThemeButton(): JSX.Element {
  return <Button kind="quiet" icon={SunMoon} label="Switch between light and dark" onClick={switchTheme} />;
}
