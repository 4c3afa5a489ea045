import type { CustomField } from '../../fields/schemas.ts';
import { type ReportFinding, worstFirst } from '../content/findings.ts';
import type { ReportContent } from '../content/read.ts';
import type { FindingBlock, ReportBlock } from '../document.ts';
import { MAX_FINDINGS, MAX_TEXT_MIB } from '../limits.ts';
import type { Words } from '../words/words.ts';
import { findingAnchor } from './anchors.ts';
import { headed, knownFacts, placeholder } from './blocks.ts';
import { fieldFacts, fieldParts, reportedFields } from './custom-fields.ts';
import { Figures } from './figures.ts';
import { markdownBlocks } from './markdown-blocks.ts';
import { placeEvidence } from './place-evidence.ts';
import { locationBlocks } from './places.ts';

const FINDING_LEVEL = 3;
const PART_LEVEL = FINDING_LEVEL + 1;

/** In the order of the standard report. */
const PARTS = [
  'description',
  'locations',
  'impact',
  'reproduction',
  'evidence',
  'remediation',
  'references',
] as const;
export type FindingParts = Record<(typeof PARTS)[number], ReportBlock[]>;

/** `level` is that of the top headings inside a part. `hasAppendix` says that the report prints `locations_appendix`. */
export function findingParts(
  finding: ReportFinding,
  words: Words,
  figures: Figures,
  level: number,
  hasAppendix = false,
): FindingParts {
  const text = (markdown: string | null): ReportBlock[] => markdownBlocks(markdown, level, figures);
  const unlisted = finding.attachments_total - finding.attachments.length;
  return {
    description: text(finding.description),
    locations: locationBlocks(finding, words, hasAppendix),
    impact: text(finding.impact),
    reproduction: text(finding.reproduction),
    remediation: text(finding.remediation),
    references: text(finding.references),
    // This comes last, so that it holds only the attachments that no text has shown.
    evidence: [
      ...placeEvidence(finding, words, figures, level),
      ...figures.rest(),
      ...(unlisted > 0 ? [placeholder(words.say('evidence.more_files', { n: unlisted }))] : []),
    ],
  };
}

function findingBlock(
  finding: ReportFinding,
  words: Words,
  figures: Figures,
  fields: CustomField[],
  hasAppendix: boolean,
): FindingBlock {
  const { ref, title, severity, status, cvss_score, cvss_vector, places, affected_asset, retest_result } =
    finding;
  const only = places.length === 1 ? places[0]?.location : null;
  const parts = findingParts(finding, words, figures, PART_LEVEL + 1, hasAppendix);
  const isStatusImplied = retest_result && ['open', retest_result].includes(status);
  return {
    type: 'finding',
    anchor: findingAnchor(finding),
    ref,
    title,
    severity,
    severityFact: { label: words.say('finding.severity'), value: words.say(`severity.${severity}`) },
    level: FINDING_LEVEL,
    facts: knownFacts(words, [
      ['finding.status', isStatusImplied ? null : words.say(`status.${status}`)],
      ['finding.retest_result', retest_result && words.say(`status.${retest_result}`)],
      [
        'finding.cvss',
        cvss_score === null ? null : words.score(cvss_score) + (cvss_vector ? ` (${cvss_vector})` : ''),
      ],
      ['finding.cwe', finding.cwe],
      ['finding.affected_asset', affected_asset],
      ['finding.location', only === affected_asset ? null : only],
    ]).concat(fieldFacts(fields, finding.fields, words)),
    blocks: PARTS.flatMap((part) => headed(words.say(`finding.${part}`), parts[part], PART_LEVEL)).concat(
      fieldParts(fields, finding.fields, words, figures, PART_LEVEL),
    ),
  };
}

export function findingsSection(content: ReportContent, words: Words, hasAppendix: boolean): ReportBlock[] {
  const { writeUps, counts } = content.findings;
  const fields = reportedFields(content, 'finding');
  let lastFigure = 0;
  const written = writeUps.map((finding) =>
    findingBlock(
      finding,
      words,
      new Figures(words, finding.attachments, () => ++lastFigure),
      fields,
      hasAppendix,
    ),
  );
  const blocks = worstFirst.flatMap((severity) =>
    headed(
      words.say(`group.${severity}`),
      written.filter((finding) => finding.severity === severity),
    ),
  );
  if (written.length === counts.total) return blocks;
  const limits = { findings: MAX_FINDINGS, mib: MAX_TEXT_MIB };
  return [
    placeholder(words.say('finding.cut', { shown: written.length, total: counts.total, ...limits })),
    ...blocks,
  ];
}
