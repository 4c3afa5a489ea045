import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import type { Load } from '../data/load.ts';
import { describeFailure } from './failure-text.ts';
import type { Tone } from './status.tsx';

export function Notice({
  tone = 'neutral',
  children,
}: {
  tone?: Tone;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

/** Shows nothing without an error. */
export function Failure({ error, retry }: { error: unknown; retry?: () => void }): JSX.Element | null {
  if (!error) return null;
  return (
    <Notice tone="bad">
      <span class="grow">{describeFailure(error)}</span>
      {retry && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </Notice>
  );
}

interface LoadedProps<Data> {
  load: Load<Data>;
  children(data: Data): ComponentChildren;
}

/** The content stays, with whatever was typed into it, when a later load fails. */
export function Loaded<Data>({ load: { data, error, reload }, children }: LoadedProps<Data>): JSX.Element {
  return (
    <>
      <Failure error={error} retry={reload} />
      {data === undefined ? !error && <output class="loading">Loading…</output> : children(data)}
    </>
  );
}

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  /** Tells the user how items get into this list. */
  children?: ComponentChildren;
  action?: ComponentChildren;
}

export function Empty({ title, icon: Icon, children, action }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      {Icon && <Icon size={22} />}
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action && <div class="row">{action}</div>}
    </div>
  );
}
