import type { Arguments } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Finding } from '../../lib/tracker/findings/schemas.ts';
import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { withEtag } from './etag.ts';
import type { Workspace } from './workspace.ts';

export const LOCATION_OPTIONS: Options = {
  '--add-location <location>': 'Add one and keep the others; repeat for several',
  '--remove-location <location>': 'Remove one and keep the others; repeat for several',
};

interface LocationChanges {
  added: string[];
  removed: string[];
}

type Edit = Arguments<'PATCH /findings/{finding_id}'>;

export function locationChangesOf(input: Input): LocationChanges | undefined {
  const typed = (name: string): string[] => input.all(name).map((location) => location.trim());
  const [added, removed] = [typed('add-location'), typed('remove-location')];
  if (added.length + removed.length === 0) return undefined;
  if (input.flag('location'))
    throw new UsageError(
      '--location replaces the whole list; give it without --add-location and --remove-location',
    );
  if ([...added, ...removed].includes('')) throw new UsageError('The location to add or remove is empty');
  const both = added.find((location) => removed.includes(location));
  if (both) throw new UsageError(`${quote(both)} is both added and removed`);
  return { added, removed };
}

/** The edit names the version that was read, so that it cannot drop a location that a colleague adds meanwhile. */
export async function withLocationsChanged(
  { tracker }: Workspace,
  { finding_id, body, headers }: Edit,
  { added, removed }: LocationChanges,
): Promise<Edit> {
  const { ref, locations, etag } = await withEtag<Finding>(
    tracker.send('GET /findings/{finding_id}', { finding_id }),
  );
  const unknown = removed.find((location) => !locations.includes(location));
  if (unknown) throw new Error(`${ref} has no location ${quote(unknown)}; "finding view" lists them`);
  const kept = locations.filter((location) => !removed.includes(location));
  return {
    finding_id,
    body: { ...body, locations: [...kept, ...added] },
    headers: headers ?? { 'If-Match': `"${etag}"` },
  };
}
