export { explain, messageOf } from '../../lib/core/errors.ts';

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | null)?.code;
}

/** For `catch`: a file that is not there gives undefined. */
export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}
