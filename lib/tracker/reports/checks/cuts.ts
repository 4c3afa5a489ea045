import type { ReportFinding } from '../content/findings.ts';
import type { ReportContent } from '../content/read.ts';
import { counted, engagementPlace, findingPlace, type Place, type Problem } from './problem.ts';

function ifCut(count: number, noun: string, place: Place): Problem[] {
  if (count <= 0) return [];
  const message = `A limit keeps ${counted(count, noun)} out of the report`;
  return [{ kind: 'cut', message, places: [place], count, basis: [place.name, noun, count] }];
}

function findingCuts(pentestId: number, finding: ReportFinding): Problem[] {
  const placeOf = (part: string): Place => findingPlace(pentestId, finding, part);
  return [
    ...ifCut(finding.places_total - finding.places.length, 'location', placeOf('locations')),
    ...ifCut(finding.evidence_cut, 'evidence text', placeOf('evidence')),
    ...ifCut(finding.attachments_total - finding.attachments.length, 'attachment', placeOf('attachments')),
    ...finding.attachments.flatMap(({ name, size, listing }): Problem[] => {
      const message = 'The report prints only the beginning of this file';
      return listing?.is_cut
        ? [
            {
              kind: 'cut',
              message,
              places: [placeOf(`attachment ${name}`)],
              basis: [finding.ref, name, size],
            },
          ]
        : [];
    }),
  ];
}

/** What the limits leave out. Excerpts of evidence are meant to be short, and are no problem. */
export function cutProblems(content: ReportContent): Problem[] {
  const { pentest, findings, comparison } = content;
  const at = (view: string, name: string): Place => engagementPlace(pentest.id, view, name);
  const diff = comparison === 'hidden' ? undefined : comparison?.diff;
  const tables: [shown: unknown[], total: number, Place][] = [
    [content.inScope.rows, content.inScope.total, at('scope', 'Scope')],
    [content.outOfScope.rows, content.outOfScope.total, at('scope', 'Exclusions')],
    [content.method.checked.rows, content.method.checked.total, at('assets', 'Checklists')],
    [content.hosts.rows, content.hosts.total, at('assets', 'Live hosts')],
    [content.ports.rows, content.ports.total, at('ports', 'Open ports')],
    ...(['findings', 'hosts', 'ports'] as const).map((name): [unknown[], number, Place] => [
      diff?.[name].items ?? [],
      diff?.[name].total ?? 0,
      at('changes', `Changes of ${name}`),
    ]),
  ];
  return [
    ...ifCut(findings.counts.total - findings.writeUps.length, 'write-up', at('findings', 'Findings')),
    ...findings.writeUps.flatMap((finding) => findingCuts(pentest.id, finding)),
    ...tables.flatMap(([shown, total, place]) => ifCut(total - shown.length, 'row', place)),
  ];
}
