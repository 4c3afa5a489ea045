import type { CustomField } from '../../fields/schemas.ts';
import type { FieldValues } from '../../operations/fields.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { ReportFinding } from '../content/findings.ts';
import type { ReportContent } from '../content/read.ts';
import { type Checked, engagementPlace, findingPlace, type Place } from './problem.ts';
import { TEMPLATE_PLACE } from './template.ts';

export interface PrintedText {
  place: Place;
  source: string;
  form: 'markdown' | 'plain' | 'code';
  /**
   * It decides what is amiss there.
   * - account: what the team tested and found
   * - advice: remediation and references, which cite other sites
   * - terms: what was agreed, which names excluded hosts too
   * - location: where a finding is
   * - evidence: what a target or a tool said
   * - inventory: lists that the scope has chosen already
   */
  role: 'account' | 'advice' | 'terms' | 'location' | 'evidence' | 'inventory';
}

type Entry = [source: string | null | undefined, PrintedText['form'], PrintedText['role']];

function textsAt(place: Place, ...entries: Entry[]): PrintedText[] {
  return entries.flatMap(([source, form, role]) => (source ? { place, source, form, role } : []));
}

function fieldTexts(
  { content, template }: Checked,
  holder: CustomField['applies_to'],
  values: FieldValues,
  placeOf: (label: string) => Place,
): PrintedText[] {
  return content.customFields.flatMap(({ applies_to, name, label, type, in_report }) => {
    const value = values[name];
    const isPrinted = applies_to === holder && (in_report || template.names.includes(`fields.${name}`));
    if (!isPrinted || typeof value !== 'string') return [];
    const role = holder === 'finding' ? 'account' : 'terms';
    // The label tells a password from a word.
    const entry: Entry = type === 'markdown' ? [value, type, role] : [`${label}: ${value}`, 'plain', role];
    return textsAt(placeOf(label), entry);
  });
}

function* findingTexts(draft: Checked, finding: ReportFinding): Generator<PrintedText> {
  const placeOf = (part: string): Place => findingPlace(draft.content.pentest.id, finding, part);
  const [locations, notes, evidence] = [placeOf('locations'), placeOf('retest notes'), placeOf('evidence')];
  yield* [
    ...textsAt(placeOf('affected asset'), [finding.affected_asset, 'plain', 'location']),
    ...textsAt(placeOf('CWE'), [finding.cwe, 'plain', 'advice']),
    ...(['description', 'impact', 'reproduction'] as const).flatMap((part) =>
      textsAt(placeOf(part), [finding[part], 'markdown', 'account']),
    ),
    ...(['remediation', 'references'] as const).flatMap((part) =>
      textsAt(placeOf(part), [finding[part], 'markdown', 'advice']),
    ),
    ...fieldTexts(draft, 'finding', finding.fields, placeOf),
  ];
  for (const place of finding.places) {
    if (place.location) yield* textsAt(locations, [place.location, 'plain', 'location']);
    if (place.note) yield* textsAt(notes, [place.note, 'plain', 'account']);
    if (place.evidence) yield* textsAt(evidence, [place.evidence, 'markdown', 'evidence']);
  }
  for (const { name, caption, listing } of finding.attachments)
    yield* textsAt(
      placeOf(`attachment ${name}`),
      [name, 'code', 'evidence'],
      [caption, 'plain', 'account'],
      [listing?.text, 'code', 'evidence'],
    );
}

function listTexts(content: ReportContent): PrintedText[] {
  const { pentest, inScope, outOfScope, method, hosts, ports, comparison } = content;
  const list = (view: string, name: string, role: Entry[2], rows: (string | null)[]): PrintedText[] =>
    rows.flatMap((row) => textsAt(engagementPlace(pentest.id, view, name), [row, 'plain', role]));
  const targets = [...inScope.rows, ...outOfScope.rows];
  const changes = comparison === 'hidden' ? null : comparison;
  const current = new Set(content.findings.headlines.map(({ title }) => title));
  return [
    ...list(
      'scope',
      'Scope',
      'inventory',
      targets.map(({ value }) => value),
    ),
    ...list(
      'scope',
      'Labels of ranges',
      'terms',
      targets.map(({ label }) => label),
    ),
    ...list(
      '',
      'Phases',
      'terms',
      method.phases.map(({ name }) => name),
    ),
    ...list(
      'assets',
      'Checklists',
      'location',
      method.checked.rows.map(({ value }) => value),
    ),
    ...list(
      'assets',
      'Live hosts',
      'inventory',
      hosts.rows.flatMap(({ value, names }) => [value, ...names]),
    ),
    ...list(
      'ports',
      'Open ports',
      'inventory',
      ports.rows.map(({ software }) => software),
    ),
    ...list('changes', 'Changes since the last test', 'terms', [
      changes?.diff.against.name ?? null,
      ...(changes?.findings ?? []).flatMap(({ title }) => (current.has(title) ? [] : title)),
    ]),
  ];
}

/** Every text in a report that a person or a tool wrote. */
export function* printedTexts(draft: Checked, stored: Pentest): Generator<PrintedText> {
  const { pentest, findings } = draft.content;
  const details = (name: string): Place => engagementPlace(pentest.id, 'settings', name);
  const summary = engagementPlace(pentest.id, 'report', 'Executive summary');
  yield* [
    ...textsAt(details('Engagement name'), [pentest.name, 'plain', 'terms']),
    ...textsAt(details('Client'), [pentest.client, 'plain', 'terms']),
    // As stored: masking is a guess, and the credentials that a team was given do not belong in a report at all.
    ...textsAt(details('Engagement description'), [stored.description, 'markdown', 'terms']),
    ...fieldTexts(draft, 'engagement', pentest.fields, details),
    ...textsAt(summary, [pentest.executive_summary, 'markdown', 'account']),
    ...findings.headlines
      .toSorted((one, other) => one.id - other.id)
      .flatMap((finding) =>
        textsAt(findingPlace(pentest.id, finding, 'title'), [finding.title, 'plain', 'account']),
      ),
  ];
  for (const finding of findings.writeUps.toSorted((one, other) => one.id - other.id))
    yield* findingTexts(draft, finding);
  yield* listTexts(draft.content);
  yield* textsAt(TEMPLATE_PLACE, [draft.template.text, 'plain', 'terms']);
}
