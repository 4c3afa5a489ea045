import { useLayoutEffect, useRef } from 'preact/hooks';
import { type LateFailure, reportLateFailure } from './interruptions.ts';

/** A failure that appears while the user is already on the way out goes unread. */
const TIME_TO_NOTICE_MS = 1500;

export interface UploadFailures {
  note(file: File, error: unknown): void;
  /** The user has dismissed the failure, or is sending the file again. */
  forget(file: File): void;
}

/** For a view that shows its uploads' failures itself: shows those that the user leaves behind unread. */
export function useUploadFailures(verb: 'Uploading' | 'Importing'): UploadFailures {
  const view = useRef({ isGone: false, shown: new Map<File, LateFailure & { at: number }>() }).current;
  useLayoutEffect(
    () => () => {
      view.isGone = true;
      for (const { what, error, at } of view.shown.values())
        if (performance.now() - at < TIME_TO_NOTICE_MS) reportLateFailure(what, error);
    },
    [],
  );
  return {
    note(file, error) {
      const what = `${verb} ${file.name}`;
      if (view.isGone) reportLateFailure(what, error);
      else view.shown.set(file, { what, error, at: performance.now() });
    },
    forget: (file) => view.shown.delete(file),
  };
}
