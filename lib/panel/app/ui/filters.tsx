import { Search } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { setQuery, useLocation } from '../navigation/location.ts';
import { type Choice, Options } from './fields.tsx';

const TYPING_PAUSE_MS = 200;

/** One parameter of the URL: a select when it has choices, and a search box otherwise. */
export interface Filter {
  name: string;
  label: string;
  choices?: readonly Choice[];
  /** Asks for a day, as 2025-12-31. */
  isDay?: boolean;
  /** Sets the parameter in a way of its own. */
  control?: JSX.Element;
}

function TextFilter({ name, label }: Filter): JSX.Element {
  const value = useLocation().query[name] ?? '';
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (input.current && timer.current === undefined) input.current.value = value;
  }, [value]);
  function applySoon(): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = undefined;
      setQuery({ [name]: input.current?.value });
    }, TYPING_PAUSE_MS);
  }
  return (
    <span class={`text-filter ${name === 'q' ? 'leading' : ''}`}>
      {name === 'q' && <Search size={14} />}
      <input ref={input} type="search" aria-label={label} placeholder={label} onInput={applySoon} />
    </span>
  );
}

function DayFilter({ name, label }: Filter): JSX.Element {
  const value = useLocation().query[name] ?? '';
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // Writing the value that it has would interrupt typing.
    if (input.current && input.current.value !== value) input.current.value = value;
  }, [value]);
  return (
    <label class="row">
      <span class="muted">{label}</span>
      <input
        ref={input}
        type="date"
        max="9999-12-31"
        onChange={(event) => setQuery({ [name]: event.currentTarget.value })}
      />
    </label>
  );
}

export function FilterControl({ name, label, choices, isDay, control }: Filter): JSX.Element {
  const chosen = useLocation().query[name] ?? '';
  if (control) return control;
  if (isDay) return <DayFilter name={name} label={label} />;
  if (!choices) return <TextFilter name={name} label={label} />;
  // A link may ask for several values at once.
  const isListed = !chosen || choices.some((choice) => [choice].flat()[0] === chosen);
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={(event) => setQuery({ [name]: event.currentTarget.value })}
    >
      <Options
        choices={[
          ['', `Any ${label.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase())}`],
          ...choices,
          ...(isListed ? [] : [chosen]),
        ]}
        chosen={chosen}
      />
    </select>
  );
}
