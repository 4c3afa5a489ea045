import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { reportLateFailure } from './interruptions.ts';

export interface Action {
  /** Resolves with whether the work succeeded. A failure is kept in `error`. */
  run(work: () => unknown): Promise<boolean>;
  busy: boolean;
  error: unknown;
  dismiss(): void;
}

/** Becomes true once the component has been removed. */
export function useIsGone(): { current: boolean } {
  const isGone = useRef(false);
  useLayoutEffect(
    () => () => {
      isGone.current = true;
    },
    [],
  );
  return isGone;
}

/** If the user has left by the time that the work fails, the failure is shown under the name `what`. */
export function useAction(what = 'A change'): Action {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const isGone = useIsGone();
  async function run(work: () => unknown): Promise<boolean> {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
      return true;
    } catch (error) {
      if (isGone.current) reportLateFailure(what, error);
      setState({ busy: false, error });
      return false;
    }
  }
  return { run, busy: state.busy, error: state.error, dismiss: () => setState({ busy: false }) };
}
