// What `shell/overlays.tsx` shows above every view.
import { createStore, type Store } from './store.ts';

export interface LateFailure {
  /** Such as "Uploading scan.xml". */
  what: string;
  error: unknown;
}

export const lateFailures: Store<LateFailure[]> = createStore<LateFailure[]>([]);

/** For work that fails after the user has left its view. It is shown until it is dismissed. */
export function reportLateFailure(what: string, error: unknown): void {
  lateFailures.set([...lateFailures.get(), { what, error }]);
}

/** While the user is being asked whether to discard their text: what to do if they agree. */
export const pendingDiscard: Store<(() => void) | undefined> = createStore<(() => void) | undefined>(
  undefined,
);

export function askToDiscard(discard: () => void): void {
  pendingDiscard.set(discard);
}

/** Whether another window has switched the session away from the organization that this one shows. */
export const orgIsSwitched: Store<boolean> = createStore(false);
