import type { ObjectQuery } from '../../lib/client/taxii2.ts';
import { nearest } from '../../lib/config/nearest.ts';
import { quote } from '../../lib/core/refusal.ts';
import { MATCH_FIELDS } from '../../lib/taxii/v2/match/fields.ts';
import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';

const FIELDS = ['id', 'type', 'version', 'spec_version', ...MATCH_FIELDS];

/** The filters that the options ask for. */
export function queryOf(input: Input): ObjectQuery {
  const listOf = (option: string): string | undefined =>
    input.flag(option) ? input.all(option).join(',') : undefined;
  const query: ObjectQuery = {
    added_after: input.instant('added-after'),
    'match[id]': listOf('id'),
    'match[type]': listOf('type'),
    'match[version]': listOf('versions'),
    'match[spec_version]': listOf('spec-version'),
  };
  for (const pair of input.all('match')) {
    const [, field, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!field) throw new UsageError(`--match must be FIELD=VALUE, not ${quote(pair)}`);
    if (!FIELDS.includes(field))
      throw new UsageError(`Unknown match field ${quote(field)}; did you mean ${nearest(field, FIELDS)}?`);
    const earlier = query[`match[${field}]`];
    query[`match[${field}]`] = earlier ? `${earlier},${value}` : value;
  }
  return query;
}
