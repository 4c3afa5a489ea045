import { Plus, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { MATCH_FIELDS, TIME_COMPARISONS } from '../../../../taxii/v2/match/fields.ts';
import { setQuery, useLocation } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { Options } from '../../ui/fields.tsx';

type Query = Record<string, string | undefined>;

/** TLP and the values that objects name have filters of their own. */
const FIELDS = MATCH_FIELDS.filter((field) => !['tlp', 'observable'].includes(field));

const EXAMPLES: Query = {
  revoked: 'true or false',
  'relationships-all': 'Object id',
  ...Object.fromEntries(TIME_COMPARISONS.map((field) => [field, '2024-01-02T03:04:05Z'])),
};

/** The match fields in the URL, as TAXII parameters. */
export function matchesIn(query: Query): Query {
  return Object.fromEntries(
    FIELDS.filter((field) => query[field]).map((field) => [`match[${field}]`, query[field]]),
  );
}

/** Applied on submit, not while typing: half a timestamp is an error, and a search can read every object. */
export function MatchFilters(): JSX.Element {
  const { query } = useLocation();
  const [field, setField] = useState('name');
  const [value, setValue] = useState('');
  function add(event: Event): void {
    event.preventDefault();
    setQuery({ [field]: value.trim() });
    setValue('');
  }
  return (
    <form class="row toolbar" onSubmit={add}>
      <select aria-label="Property" value={field} onChange={(event) => setField(event.currentTarget.value)}>
        <Options choices={FIELDS.map((each) => [each, each] as const)} chosen={field} />
      </select>
      <span class="text-filter">
        <input
          aria-label="Property value"
          placeholder={EXAMPLES[field] ?? 'Exact value'}
          required
          value={value}
          onInput={(event) => setValue(event.currentTarget.value)}
        />
      </span>
      <Button submits icon={Plus}>
        Add filter
      </Button>
      {FIELDS.filter((each) => query[each]).map((each) => (
        <Button
          key={each}
          icon={X}
          label={`Remove the filter ${each}: ${query[each]}`}
          onClick={() => setQuery({ [each]: undefined })}
        >
          <span class="exchange-filter">
            {each}: {query[each]}
          </span>
        </Button>
      ))}
    </form>
  );
}
