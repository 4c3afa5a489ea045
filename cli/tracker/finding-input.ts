import type { BodyOf } from '../../lib/client/tracker.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import { severities } from '../../lib/tracker/findings/severity.ts';
import { findingStatuses, retestResults, reviewStates } from '../../lib/tracker/vocabularies.ts';
import type { Input, Options } from '../terminal/command.ts';
import {
  customFieldsOf,
  requireOneStandardInput,
  VALUE_FILTER_OPTION,
  VALUE_OPTIONS,
} from './field-values.ts';
import { queryOf } from './listing.ts';
import { longText } from './long-text.ts';

export const TEXT_FIELDS = ['description', 'impact', 'reproduction', 'remediation', 'references'] as const;
const SEVERITIES = oneOf(severities);
const STATUSES = oneOf(findingStatuses);
const REVIEWS = oneOf(reviewStates);
export const RESULTS = oneOf(retestResults);

export const FILTER_OPTIONS: Options = {
  '-q, --search <text>': 'Only findings with this text',
  '--severity <list>': SEVERITIES,
  '--status <list>': STATUSES,
  '--retest-result <list>': RESULTS,
  '--review <list>': REVIEWS,
  '--asset <list>': 'Only findings on these names or addresses',
  '--tag <list>': 'Only findings with one of these tags',
  '--source <list>': 'Such as nuclei',
  '--assignee <list>': 'Only findings assigned to these people',
  ...VALUE_FILTER_OPTION,
  '--sort <key>': 'Such as ref, or --sort=-updated_at for the reverse (default: most severe first)',
};

export const FINDING_OPTIONS: Options = {
  '-t, --title <title>': 'One line, which the client will read',
  '--severity <severity>': `${SEVERITIES} (default: follows the CVSS score)`,
  '--status <status>': STATUSES,
  '--review <state>': REVIEWS,
  '--asset <asset>': 'The affected name, address or URL, which the client will read',
  '--location <location>': 'Where it occurs, which the client will read; repeat for several',
  '--cvss <vector>': 'A CVSS 4.0, 3.1, 3.0 or 2.0 vector',
  '--cwe <id>': 'Such as 79; repeat for several',
  '--tag <list>': 'Its tags',
  '--source <source>': 'What found it',
  '--assignee <name>': 'Who works on it',
  ...Object.fromEntries(
    TEXT_FIELDS.flatMap((name) => [
      [`--${name} <text>`, 'Markdown, which the client will read'],
      [`--${name}-file <file>`, 'The same from a file; - is standard input'],
    ]),
  ),
  ...VALUE_OPTIONS,
};

export function filtersOf(input: Input): object {
  return queryOf(
    input,
    'severity',
    'status',
    'retest-result',
    'review',
    'asset',
    'tag',
    'source',
    'assignee',
    'field',
  );
}

/** The fields that were typed, which the server validates. An empty value clears its field. */
export async function findingFieldsOf(input: Input): Promise<BodyOf<'PATCH /findings/{finding_id}'>> {
  requireOneStandardInput(
    input,
    TEXT_FIELDS.map((name) => input.text(`${name}-file`)),
  );
  const several = (name: string): string[] | undefined => (input.flag(name) ? input.all(name) : undefined);
  const fields: Record<string, unknown> = {
    affected_asset: input.text('asset'),
    cvss_vector: input.text('cvss'),
    retest_result: input.text('retest-result'),
    locations: several('location'),
    cwe: several('cwe'),
    tags: several('tag'),
    ...(await customFieldsOf(input)),
  };
  for (const name of ['title', 'severity', 'status', 'review', 'source', 'assignee'])
    fields[name] = input.text(name);
  for (const name of TEXT_FIELDS) fields[name] = await longText(input, name);
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, value || null]));
}
