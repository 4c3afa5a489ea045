import { labelOf } from '../../../formats/text/words.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import type { FindingBlock, ReportBlock } from '../document.ts';
import { EvidenceReader, type ReportEvidence } from '../evidence.ts';
import { Figures } from '../figures.ts';
import type { FindingRows, ReportFinding, ReportPlace } from '../finding-rows.ts';
import { MAX_FINDINGS, MAX_PRINTED_EVIDENCE_LENGTH, MAX_TEXT_MIB } from '../limits.ts';
import { markdownBlocks } from '../markdown-blocks.ts';
import {
  counted,
  formatCount,
  headed,
  knownFacts,
  paragraph,
  severityLabels,
  table,
  worstFirst,
} from '../wording.ts';

const FINDING_LEVEL = 3;
const PART_LEVEL = FINDING_LEVEL + 1;

function leftOut(count: number, noun: string): ReportBlock[] {
  return count > 0
    ? [{ type: 'placeholder', text: `Not listed here: ${counted(count, `more ${noun}`)}.` }]
    : [];
}

function outcomeLabel({ outcome }: ReportPlace, { retest_result }: ReportFinding): string {
  return labelOf(outcome === 'not_fixed' && !retest_result ? 'open' : outcome);
}

/** A plain list if all locations share the finding's status and have no notes, and else a table. */
function locationsOf(finding: ReportFinding): ReportBlock[] {
  const { places, places_total, is_mixed, affected_asset, retest_result } = finding;
  const more = leftOut(places_total - places.length, 'location');
  const hasRemarks = places.some(({ note, proof }) => note || proof);
  if (is_mixed || hasRemarks) {
    const columns = [
      { title: 'Location', width: hasRemarks ? 40 : 82, monospace: true },
      { title: retest_result ? 'Retest result' : 'Status', width: 18 },
      ...(hasRemarks ? [{ title: 'Note', width: 42 }] : []),
    ];
    const rows = places.map((place) =>
      [
        place.location ?? affected_asset ?? '–',
        outcomeLabel(place, finding),
        [place.proof, place.note].filter(Boolean).join(' '),
      ].slice(0, columns.length),
    );
    return [...table(columns, rows), ...more];
  }
  if (places.length < 2) return [];
  const items = places.map(({ location }) => [
    { type: 'paragraph' as const, children: [{ type: 'text' as const, text: location ?? '' }] },
  ]);
  return [{ type: 'markdown', blocks: [{ type: 'list', items }] }, ...more];
}

/** Places with the same evidence share it. Past a few pages, the rest is only counted. */
function placeEvidence({ places, affected_asset }: ReportFinding, figures: Figures): ReportBlock[] {
  const locationsByEvidence = new Map<string, string[]>();
  for (const { evidence: whole, location, outcome } of places) {
    const name = `${location ?? affected_asset ?? 'The affected asset'}${outcome === 'fixed' ? ' (since fixed)' : ''}`;
    // Some tools begin with the place, which the heading gives.
    const evidence = whole?.replace(/^`(.+)`(?:\n\n|$)/, (line, url) => (url === location ? '' : line));
    if (evidence) locationsByEvidence.set(evidence, [...(locationsByEvidence.get(evidence) ?? []), name]);
  }
  let [length, unshown] = [0, 0];
  const blocks = [...locationsByEvidence].flatMap(([evidence, [first, ...others]]) => {
    if (length >= MAX_PRINTED_EVIDENCE_LENGTH) {
      unshown += 1 + others.length;
      return [];
    }
    length += evidence.length;
    const alike = others.length > 0 ? [paragraph(`The same was seen at ${others.join(', ')}.`)] : [];
    return headed(
      first as string,
      [...markdownBlocks(evidence, PART_LEVEL + 2, figures), ...alike],
      PART_LEVEL + 1,
    );
  });
  const text = `Not shown here: the evidence of ${counted(unshown, 'more location')}.`;
  return unshown > 0 ? [...blocks, { type: 'placeholder', text }] : blocks;
}

function findingBlock(finding: ReportFinding, evidence: Figures): FindingBlock {
  const { ref, title, severity, cvss_score, cvss_vector, places, affected_asset, retest_result } = finding;
  const only = places.length === 1 ? places[0]?.location : null;
  const text = (markdown: string | null): ReportBlock[] => markdownBlocks(markdown, PART_LEVEL + 1, evidence);
  const description = text(finding.description);
  const impact = text(finding.impact);
  const reproduction = text(finding.reproduction);
  const remediation = text(finding.remediation);
  const references = text(finding.references);
  // This comes last, so that it holds only the attachments that no text has shown.
  const rest = [
    ...placeEvidence(finding, evidence),
    ...evidence.rest(),
    ...leftOut(finding.attachments_total - finding.attachments.length, 'file'),
  ];
  const parts: [string, ReportBlock[]][] = [
    ['Description', description],
    ['Locations', locationsOf(finding)],
    ['Impact', impact],
    ['Steps to reproduce', reproduction],
    ['Evidence', rest],
    ['Remediation', remediation],
    ['References', references],
  ];
  return {
    type: 'finding',
    ref,
    title,
    severity,
    severityLabel: severityLabels[severity],
    level: FINDING_LEVEL,
    facts: knownFacts([
      // The status is left out where the retest's result, printed below, already implies it.
      [
        'Status',
        retest_result && ['open', retest_result].includes(finding.status) ? null : labelOf(finding.status),
      ],
      ['Retest result', retest_result && labelOf(retest_result)],
      ['CVSS', cvss_score === null ? null : `${cvss_score.toFixed(1)} (${cvss_vector})`],
      ['Weakness', finding.cwe],
      ['Affected asset', affected_asset],
      ['Location', only === affected_asset ? null : only],
    ]),
    blocks: parts.flatMap(([heading, blocks]) => headed(heading, blocks, PART_LEVEL)),
  };
}

/** Takes no database, so that no connection is held while files are read. */
export async function findingsSection(
  files: FileStore,
  { writeUps, counts }: FindingRows,
): Promise<ReportBlock[]> {
  const reader = new EvidenceReader(files);
  const findings: FindingBlock[] = [];
  let lastFigure = 0;
  for (const writeUp of writeUps) {
    const evidence: ReportEvidence[] = [];
    for (const attachment of writeUp.attachments) evidence.push(await reader.read(attachment));
    findings.push(findingBlock(writeUp, new Figures(evidence, () => ++lastFigure)));
  }
  const blocks = worstFirst.flatMap((severity) =>
    headed(
      severity === 'info' ? 'Informational' : `${severityLabels[severity]} severity`,
      findings.filter((finding) => finding.severity === severity),
    ),
  );
  if (findings.length < counts.total) {
    const limits = `${formatCount(MAX_FINDINGS)} findings and ${MAX_TEXT_MIB} MiB of their text`;
    const text = `Only the ${formatCount(findings.length)} most severe of ${formatCount(counts.total)} findings are written up here. A report holds at most ${limits}.`;
    blocks.unshift({ type: 'placeholder', text });
  }
  return blocks;
}
