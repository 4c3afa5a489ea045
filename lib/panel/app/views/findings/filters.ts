import { severities } from '../../../../tracker/findings/severity.ts';
import { findingStatuses, retestResults, reviewStates } from '../../../../tracker/vocabularies.ts';
import type { PanelLocation } from '../../navigation/location.ts';
import type { Filter } from '../../ui/filters.tsx';

export const worstFirst = [...severities].reverse();

export const FILTERS: Filter[] = [
  { name: 'q', label: 'Search findings' },
  { name: 'severity', label: 'Severity', choices: worstFirst },
  { name: 'status', label: 'Status', choices: findingStatuses },
  { name: 'review', label: 'Review', choices: reviewStates },
  { name: 'asset', label: 'Asset' },
  { name: 'tag', label: 'Tag' },
  { name: 'source', label: 'Source' },
  { name: 'assignee', label: 'Assignee' },
];

export const RETEST_FILTER: Filter = { name: 'retest_result', label: 'Result', choices: retestResults };

/** The URL's filters and order, which the list, the export and triage share. */
export function filtersIn(query: PanelLocation['query']): Record<never, never> {
  const names = ['sort', 'field', RETEST_FILTER.name, ...FILTERS.map(({ name }) => name)];
  return Object.fromEntries(names.filter((name) => query[name]).map((name) => [name, query[name]]));
}
