import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { ApiError, ConnectionError } from '../../../client/http.ts';
import type { Load } from '../data/load.ts';
import type { Tone } from './status.tsx';

export function describeFailure(error: unknown): string {
  if (error instanceof ConnectionError)
    return `The server could not be reached. Check that it is running, then try again. (${error.message})`;
  if (error instanceof ApiError && /no such endpoint|Nothing is served/.test(error.message))
    return 'The request could not be reached: the server lacks an endpoint that this page needs. It may be older than the panel, or run without this service.';
  return error instanceof Error ? error.message : String(error);
}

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
