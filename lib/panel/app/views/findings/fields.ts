import type { CustomField } from '../../../../tracker/fields/schemas.ts';
import { type FieldPath, nameIn } from '../../../../tracker/fields/values.ts';
import { readCweList } from '../../../../tracker/findings/cwe.ts';
import { severityOf } from '../../../../tracker/findings/severity.ts';
import { MARKDOWN_FIELDS } from '../../../../tracker/vocabularies.ts';
import type { Conflict } from '../../ui/conflict.tsx';
import { fieldError } from '../../ui/failure-text.ts';
import { type FieldTexts, nested, pathsIn, textsOf } from '../fields/texts.ts';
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

export type OwnField = keyof typeof LABELS;
export type FieldName = OwnField | FieldPath;

/** A finding as the form holds it. An empty severity follows the score. */
export type Fields = Record<OwnField, string> & FieldTexts;

export function fieldsOf(finding?: Partial<Finding>): Fields {
  const follows = finding?.severity === severityOf(finding?.cvss_score ?? 0);
  const texts = Object.keys(LABELS).map((name) => [name, finding?.[name as OwnField] ?? '']);
  return {
    ...Object.fromEntries(texts),
    status: finding?.status ?? 'open',
    locations: finding?.locations?.join('\n') ?? '',
    ...(follows && { severity: '' }),
    ...textsOf(finding?.fields),
  };
}

/** The edited fields that differ from `base`. */
export function editsTo(base: Fields, edited: Partial<Fields>): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(edited).filter(([name, text]) => text !== (base[name as FieldName] ?? '')),
  );
}

/** Like `editsTo`, where `after` is whole: a custom field that it lacks has been emptied. */
export function differences(before: Fields, after: Fields): Partial<Fields> {
  return editsTo(before, { ...Object.fromEntries(pathsIn(before).map((path) => [path, ''])), ...after });
}

/** Only a changed CWE is checked, so that a finding with other text there can still be saved. */
export function checkCwe({ cwe }: Fields, stored: Fields): void {
  if (cwe !== stored.cwe && cwe.trim() && !readCweList(cwe))
    throw fieldError('cwe', 'must be a number such as 79 or CWE-79, or several with commas between them');
}

export function bodyOf(base: Fields, changes: Partial<Fields>): Changes {
  // With a new vector the server would otherwise decide whether the severity follows it.
  const sent = { ...(changes.cvss_vector && { severity: base.severity }), ...changes };
  return nested(
    Object.fromEntries(
      Object.entries(sent).map(([name, text]) => [name, text || (name === 'title' ? '' : null)]),
    ),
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
    (name) => name !== 'locations' && ![base[name] ?? '', mine[name]].includes(theirs[name] ?? ''),
  );
}

export function describeConflicts(
  names: FieldName[],
  mine: Fields,
  theirs: Fields,
  resolve: (name: FieldName, text: string) => void,
  customFields: CustomField[],
): Conflict[] {
  const definitionOf = (path: string): CustomField | undefined =>
    customFields.find(({ name }) => name === nameIn(path));
  return names.map((name) => ({
    label: LABELS[name as OwnField] ?? definitionOf(name)?.label ?? name,
    mine: mine[name] ?? '',
    theirs: theirs[name] ?? '',
    isProse: MARKDOWN_FIELDS.some((field) => field === name) || definitionOf(name)?.type === 'markdown',
    blank: name === 'severity' ? 'Follows the score' : undefined,
    onChoose: (text) => resolve(name, text),
  }));
}
