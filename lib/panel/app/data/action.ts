import { useState } from 'preact/hooks';

export interface Action {
  /** Resolves with whether the work succeeded. A failure is kept in `error`. */
  run(work: () => unknown): Promise<boolean>;
  busy: boolean;
  error: unknown;
  dismiss(): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  async function run(work: () => unknown): Promise<boolean> {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
      return true;
    } catch (error) {
      setState({ busy: false, error });
      return false;
    }
  }
  return { run, busy: state.busy, error: state.error, dismiss: () => setState({ busy: false }) };
}
