import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';

export const IF_MATCH_OPTION: Options = {
  '--if-match <etag>': 'Refuse if someone has changed it since you read it with this ETag',
};

/** Without its quotes, which a shell would drop anyway, and without the `W/` that compression adds. */
export function etagOf(response: Response): string | null {
  return response.headers.get('ETag')?.replace(/^W\/|"/g, '') ?? null;
}

/** The response's JSON, with its ETag added. */
export async function withEtag<Reply>(pending: Promise<Response>): Promise<Reply & { etag: string | null }> {
  const response = await pending;
  return { ...((await response.json()) as Reply), etag: etagOf(response) };
}

export function ifMatchOf(input: Input): Record<string, string> | undefined {
  const typed = input.text('if-match');
  if (typed === undefined) return undefined;
  // A script's unset variable must not turn the check off.
  const [, etag] = /^(?:W\/)?"?([\w-]+)"?$/.exec(typed) ?? [];
  if (!etag) throw new UsageError('--if-match takes the ETag that "view" shows');
  return { 'If-Match': `"${etag}"` };
}
