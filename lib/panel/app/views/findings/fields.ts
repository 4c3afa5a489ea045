import { readCweList } from '../../../../tracker/findings/cwe.ts';
import { severityOf } from '../../../../tracker/findings/severity.ts';
import { MARKDOWN_FIELDS } from '../../../../tracker/vocabularies.ts';
import type { Conflict } from '../../ui/conflict.tsx';
import { fieldError } from '../../ui/failure-text.ts';
import type { Changes, Finding } from './versions.ts';

export const LABELS = {
  title: 'Title',
  severity: 'Severity',
  status: 'Status',
  affected_asset: 'Affected asset',
  locations: 'Locations',
  cvss_vector: 'CVSS vector',
  cwe: 'CWE',
  description: 'Description',
  impact: 'Impact',
  reproduction: 'Steps to reproduce',
  remediation: 'Remediation',
  references: 'References',
  tags: 'Tags',
  source: 'Source',
  assignee: 'Assignee',
};

export { MARKDOWN_FIELDS };

export type FieldName = keyof typeof LABELS;

/** A finding as the form holds it. An empty severity follows the score. */
export type Fields = Record<FieldName, string>;

export function fieldsOf(finding?: Partial<Finding>): Fields {
  const follows = finding?.severity === severityOf(finding?.cvss_score ?? 0);
  const texts = Object.keys(LABELS).map((name) => [name, finding?.[name as FieldName] ?? '']);
  return {
    ...Object.fromEntries(texts),
    status: finding?.status ?? 'open',
    locations: finding?.locations?.join('\n') ?? '',
    ...(follows && { severity: '' }),
  };
}

/** Only a changed CWE is checked, so that a finding with other text there can still be saved. */
export function checkCwe({ cwe }: Fields, stored: Fields): void {
  if (cwe !== stored.cwe && cwe.trim() && !readCweList(cwe))
    throw fieldError('cwe', 'must be a number such as 79 or CWE-79, or several with commas between them');
}

export function bodyOf(base: Fields, changes: Partial<Fields>): Changes {
  // With a new vector the server would otherwise decide whether the severity follows it.
  const sent = { ...(changes.cvss_vector && { severity: base.severity }), ...changes };
  return Object.fromEntries(
    Object.entries(sent).map(([name, text]) => [name, text || (name === 'title' ? '' : null)]),
  );
}

/** Applies the lines that the user added and removed to the server's current list, which triage changes too. */
export function mergeLocations(base: string, mine: string, theirs: string): string {
  const linesOf = (text: string): Set<string> =>
    new Set(
      text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean),
    );
  const [before, kept, now] = [linesOf(base), linesOf(mine), linesOf(theirs)];
  return [...new Set([...kept, ...now])]
    .filter((line) => !before.has(line) || (kept.has(line) && now.has(line)))
    .join('\n');
}

/** The fields that both sides changed, to different values. */
export function conflictsOf(base: Fields, mine: Partial<Fields>, theirs: Fields): FieldName[] {
  return (Object.keys(mine) as FieldName[]).filter(
    (name) => name !== 'locations' && theirs[name] !== base[name] && theirs[name] !== mine[name],
  );
}

export function describeConflicts(
  names: FieldName[],
  mine: Fields,
  theirs: Fields,
  resolve: (name: FieldName, text: string) => void,
): Conflict[] {
  return names.map((name) => ({
    label: LABELS[name],
    mine: mine[name],
    theirs: theirs[name],
    isProse: MARKDOWN_FIELDS.some((field) => field === name),
    blank: name === 'severity' ? 'Follows the score' : undefined,
    onChoose: (text) => resolve(name, text),
  }));
}
