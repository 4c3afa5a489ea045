import type { CustomField } from '../../fields/schemas.ts';
import type { FieldValues } from '../../operations/fields.ts';
import type { ReportContent } from '../content/read.ts';
import { engagementPlace, findingPlace, type Place, type Problem } from './problem.ts';

function ifEmpty(value: string | number | null | undefined, place: Place, message: string): Problem[] {
  if (String(value ?? '').trim()) return [];
  return [{ kind: 'empty', message, places: [place], basis: [place.name] }];
}

/** The parts that no report should lack, and the custom fields that the organization requires. */
export function emptyProblems({ pentest, findings, customFields, inScope }: ReportContent): Problem[] {
  const fields = (
    holder: CustomField['applies_to'],
    values: FieldValues,
    placeOf: (label: string) => Place,
  ): Problem[] =>
    customFields
      .filter(({ applies_to, required }) => required && applies_to === holder)
      .flatMap(({ name, label }) => {
        const value = Object.hasOwn(values, name) ? values[name] : null;
        return ifEmpty(value, placeOf(label), `The required field "${label}" is empty`);
      });
  const at = (view: string, name: string): Place => engagementPlace(pentest.id, view, name);
  return [
    ...ifEmpty(pentest.client, at('settings', 'Client'), 'The engagement names no client'),
    ...ifEmpty(
      pentest.executive_summary,
      at('report', 'Executive summary'),
      'The report has no executive summary',
    ),
    ...ifEmpty(
      inScope.total || pentest.description,
      at('scope', 'Scope'),
      'Nothing is in scope, and no description says what was tested',
    ),
    ...fields('engagement', pentest.fields, (label) => at('settings', label)),
    ...findings.writeUps.flatMap((finding) => {
      const placeOf = (part: string): Place => findingPlace(pentest.id, finding, part);
      const needsAdvice = finding.severity !== 'info' && finding.status !== 'fixed';
      return [
        ...ifEmpty(finding.description, placeOf('description'), 'The finding has no description'),
        ...(needsAdvice
          ? ifEmpty(finding.remediation, placeOf('remediation'), 'The finding has no remediation')
          : []),
        ...fields('finding', finding.fields, placeOf),
      ];
    }),
  ];
}
