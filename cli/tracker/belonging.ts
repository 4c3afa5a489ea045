import { ApiError } from '../../lib/client/http.ts';
import { quote } from '../../lib/http/errors.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Workspace } from './workspace.ts';

/** The chosen engagement, for a command that can do without one. */
export function pinnedId(workspace: Workspace): Promise<number | undefined> {
  return workspace.pentestId().catch((error) => {
    if (error instanceof UsageError) return undefined;
    throw error;
  });
}

/** The one match that belongs to the engagement, or to any if none is chosen. */
export function onlyMatch<Match extends { pentest_id: number }>(
  noun: string,
  typed: string,
  matches: Match[],
  pentestId: number | undefined,
): Match {
  const [match, second] = matches.filter(({ pentest_id }) => pentest_id === (pentestId ?? pentest_id));
  if (!match) throw new ApiError(404, `No ${noun} ${quote(typed)}${pentestId ? ' in this engagement' : ''}`);
  if (second) throw new UsageError(`${quote(typed)} names several ${noun}s; give one id`);
  return match;
}
