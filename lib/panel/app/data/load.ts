import { useEffect, useRef, useState } from 'preact/hooks';
import { useAnnouncement } from './events.ts';

export interface Load<Data> {
  /** The latest good answer, which stays while a newer one loads or fails. */
  data: Data | undefined;
  error: unknown;
  reload(): void;
}

interface LoadOptions<Data> {
  /** Milliseconds until it is asked again, given the latest answer; or false. */
  pollMs?: (data: Data) => number | false;
  /** Does not reload after changes. For data that they do not affect, or that is costly to load. */
  once?: boolean;
  /** Also reloads when the window gets the focus. Use it for counts, never for rows that a click acts on. */
  onFocus?: boolean;
}

// Long enough for a burst of changes to settle, and for a deleted record's page to navigate away.
const SETTLE_MS = 60;

/** Loads now, whenever an input differs, and after every change made through `api`. */
export function useLoad<Data>(
  load: () => Promise<Data>,
  inputs: unknown[],
  { pollMs, once, onFocus }: LoadOptions<Data> = {},
): Load<Data> {
  const [state, setState] = useState<{ data?: Data; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const reload = (): void => setRound((count) => count + 1);
  const reloadIn = (ms: number): void => {
    clearTimeout(timer.current);
    timer.current = setTimeout(reload, ms);
  };

  useEffect(() => {
    let wanted = true;
    const settle = (next: typeof state): void => {
      if (!wanted) return;
      setState(next);
      const delay = next.data !== undefined && pollMs?.(next.data);
      if (delay && timer.current === undefined) reloadIn(delay);
    };
    load().then(
      (data) => settle({ data }),
      (error) => settle({ data: state.data, error }),
    );
    return () => {
      wanted = false;
      clearTimeout(timer.current);
      timer.current = undefined;
    };
  }, [JSON.stringify(inputs), round]);

  useAnnouncement('changed', () => (!once || state.error) && reloadIn(SETTLE_MS));
  useAnnouncement('focused', () => onFocus && reloadIn(SETTLE_MS));
  return { data: state.data, error: state.error, reload };
}
