import { ApiError, ConnectionError } from '../../lib/client/http.ts';
import { FIELD_NAME, reword } from '../../lib/client/rewording.ts';
import { UpstreamError } from '../../lib/upstream/source.ts';

/** The command line is wrong, and nothing was done. */
export class UsageError extends Error {}

/** The command ran to its end, but some of its items were refused or did not pass. */
export class PartialFailure extends Error {}

/** A failure with several causes, each shown on a line of its own. */
export class ListedFailure extends Error {
  readonly faults: string[];

  constructor(message: string, faults: string[]) {
    super(message);
    this.faults = faults;
  }
}

export const EXIT_CODES =
  'Exit codes: 0 done, 1 failed, 2 wrong usage, 3 some items refused, 4 not allowed, 5 no server.';

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return 2;
  if (error instanceof PartialFailure) return 3;
  if (error instanceof ConnectionError || (error instanceof UpstreamError && error.isUnreachable)) return 5;
  const status = error instanceof ApiError || error instanceof UpstreamError ? error.status : undefined;
  if (status === 401 || status === 403) return 4;
  return 1;
}

/** Where the server refuses a field such as `expires_at`, names the flag that was typed for it. */
export function withFlagNames(error: unknown, wasTyped: (flag: string) => boolean): unknown {
  if (!(error instanceof ApiError) || error.status !== 400) return error;
  const message = reword(error.message, FIELD_NAME, (field) => {
    const flag = [field, field.replace(/_(at|on)$/, '')]
      .map((name) => name.replaceAll('_', '-'))
      .find(wasTyped);
    return flag ? `--${flag}` : field;
  });
  return new ApiError(error.status, message);
}

/** For `catch`: names the file, and gives the reason without the system call. */
export function explainFile(action: 'read' | 'write', name: string): (error: Error) => never {
  return (error) => {
    const reason = /^E[A-Z]+: ([^,]+)/.exec(error.message)?.[1] ?? error.message;
    throw new Error(`Cannot ${action} ${name}: ${reason}`, { cause: error });
  };
}
