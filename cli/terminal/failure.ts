import { ApiError, ConnectionError } from '../../lib/client/http.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, partial: 3, denied: 4, unreachable: 5 } as const;

/** The command line is wrong, and nothing was done. */
export class UsageError extends Error {}

/** The command ran to its end, but some of its items were refused. */
export class PartialFailure extends Error {}

/** A failure with several causes, each shown on a line of its own. */
export class ListedFailure extends Error {
  readonly faults: string[];

  constructor(message: string, faults: string[]) {
    super(message);
    this.faults = faults;
  }
}

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return EXIT.usage;
  if (error instanceof PartialFailure) return EXIT.partial;
  if (error instanceof ConnectionError) return EXIT.unreachable;
  if (error instanceof ApiError && (error.status === 401 || error.status === 403)) return EXIT.denied;
  return EXIT.failed;
}

/** For `catch`: names the file, and gives the reason without the system call. */
export function explainFile(action: 'read' | 'write', name: string): (error: Error) => never {
  return (error) => {
    const reason = /^E[A-Z]+: ([^,]+)/.exec(error.message)?.[1] ?? error.message;
    throw new Error(`Cannot ${action} ${name}: ${reason}`, { cause: error });
  };
}
