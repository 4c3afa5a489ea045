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

export interface Question {
  title: string;
  /** The words on the two buttons. */
  keep: string;
  discard: string;
}

const UNSAVED_CHANGES: Question = {
  title: 'Discard your unsaved changes?',
  keep: 'Keep editing',
  discard: 'Discard',
};

interface PendingDiscard {
  question: Question;
  onAgree(): void;
}

/** Set while the user is being asked whether to lose something. */
export const pendingDiscard: Store<PendingDiscard | undefined> = createStore<PendingDiscard | undefined>(
  undefined,
);

export function askToDiscard(onAgree: () => void, question: Question = UNSAVED_CHANGES): void {
  pendingDiscard.set({ question, onAgree });
}

/** Takes back the question that was asked with `onAgree`, once there is nothing left to lose. */
export function withdrawQuestion(onAgree: (() => void) | undefined): void {
  if (pendingDiscard.get()?.onAgree === onAgree) pendingDiscard.set(undefined);
}

/** Whether another window has switched the session away from the organization that this one shows. */
export const orgIsSwitched: Store<boolean> = createStore(false);
