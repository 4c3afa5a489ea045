import type { FileStore } from '../../../platform/file-store.ts';
import { labelOf } from '../../../text/words.ts';
import type { FindingBlock, ReportBlock } from '../document.ts';
import { type Evidence, EvidenceReader } from '../evidence.ts';
import { Figures } from '../figures.ts';
import type { FindingRows, WriteUp } from '../finding-rows.ts';
import { MAX_FINDINGS, MAX_TEXT_MIB } from '../limits.ts';
import { prose } from '../prose.ts';
import { counted, figures, headed, knownFacts, severityLabels, worstFirst } from '../wording.ts';

const FINDING_LEVEL = 3;
const PART_LEVEL = FINDING_LEVEL + 1;

function leftOut(count: number, noun: string): ReportBlock[] {
  return count > 0
    ? [{ type: 'placeholder', text: `Not listed here: ${counted(count, `more ${noun}`)}.` }]
    : [];
}

function locationsOf({ locations, locations_total }: WriteUp): ReportBlock[] {
  if (locations.length < 2) return [];
  const items = locations.map((text) => [
    { type: 'paragraph' as const, children: [{ type: 'text' as const, text }] },
  ]);
  return [
    { type: 'markdown', blocks: [{ type: 'list', items }] },
    ...leftOut(locations_total - locations.length, 'location'),
  ];
}

function findingBlock(finding: WriteUp, evidence: Figures): FindingBlock {
  const { ref, title, severity, cvss_score, cvss_vector, locations, affected_asset, retest_result } = finding;
  const text = (markdown: string | null): ReportBlock[] => prose(markdown, PART_LEVEL + 1, evidence);
  const description = text(finding.description);
  const impact = text(finding.impact);
  const reproduction = text(finding.reproduction);
  const remediation = text(finding.remediation);
  const references = text(finding.references);
  // Last, once every part has placed its own.
  const rest = [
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
      // A retest's result says more than the status that the finding came with.
      [
        'Status',
        retest_result && ['open', retest_result].includes(finding.status) ? null : labelOf(finding.status),
      ],
      ['Retest result', retest_result && labelOf(retest_result)],
      ['CVSS', cvss_score === null ? null : `${cvss_score.toFixed(1)} (${cvss_vector})`],
      ['Weakness', finding.cwe],
      ['Affected asset', affected_asset],
      ['Location', locations.length === 1 && locations[0] !== affected_asset ? locations[0] : null],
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
    const evidence: Evidence[] = [];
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
    const limits = `${figures(MAX_FINDINGS)} findings and ${MAX_TEXT_MIB} MiB of their text`;
    const text = `Only the ${figures(findings.length)} most severe of ${figures(counts.total)} findings are written up here. A report holds at most ${limits}.`;
    blocks.unshift({ type: 'placeholder', text });
  }
  return blocks;
}
