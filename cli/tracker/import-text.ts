import type { ImportResult } from '../../lib/tracker/imports/schemas.ts';
import { counted } from '../terminal/text.ts';
import { tally } from './listing.ts';

type Counts = ImportResult['created'] & { occurrences?: number };

export function describeCounts({ assets, ports, observations, findings, occurrences = 0 }: Counts): string {
  const counts = {
    asset: assets,
    port: ports,
    observation: observations,
    finding: findings,
    place: occurrences,
  };
  return tally(counts) || 'nothing';
}

type Totals = Pick<ImportResult, 'hosts' | 'created' | 'updated' | 'occurrences'>;

export function describeImport({ hosts, created, updated, occurrences }: Totals, isDryRun = false): string {
  const [create, update] = isDryRun ? ['would create', 'would update'] : ['created', 'updated'];
  return [
    counted(hosts, 'host'),
    `${create} ${describeCounts({ ...created, occurrences: occurrences?.created })}`,
    `${update} ${describeCounts(updated)}`,
    ...(occurrences?.seen_again ? [`${counted(occurrences.seen_again, 'place')} seen again`] : []),
  ].join('; ');
}
