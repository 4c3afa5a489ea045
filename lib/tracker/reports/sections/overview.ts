import { type Headline, type ReportFindings, worstFirst } from '../content/findings.ts';
import type { ReportContent } from '../content/read.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { findingAnchor } from './anchors.ts';
import { paragraph, severityCell, table } from './blocks.ts';
import { listedScore, needsVersions } from './scores.ts';

const STATUSES = [
  'new',
  'open',
  'not_fixed',
  'partly_fixed',
  'fixed',
  'accepted_risk',
  'not_retested',
] as const;

export function shownStatus(
  { status, retest_result }: Headline,
  isRetest: boolean,
): (typeof STATUSES)[number] {
  return retest_result ?? (isRetest && status === 'open' ? 'new' : status);
}

/** Such as "5 open" and "2 fixed". */
function countsByStatus({ headlines, counts, isRetest }: ReportFindings, words: Words): string[] {
  if (headlines.length < counts.total) return [];
  return STATUSES.flatMap((wanted) => {
    const n = headlines.filter((finding) => shownStatus(finding, isRetest) === wanted).length;
    return n > 0 ? words.say(`chart.${wanted}`, { n }) : [];
  });
}

export function chartSection({ findings }: ReportContent, words: Words): ReportBlock[] {
  const { counts, remaining, isRetest } = findings;
  if (counts.total === 0) return [paragraph(words.say('chart.none'))];
  const bars = worstFirst.map((severity) => {
    const count = (isRetest ? remaining : counts)[severity];
    return { severity, label: words.say(`severity.${severity}`), count, countText: words.number(count) };
  });
  const counted = (n: number): string => words.say('chart.findings', { n });
  const statuses = countsByStatus(findings, words);
  const total = words.say(statuses.length > 1 ? 'chart.total_by_status' : 'chart.total', {
    findings: counted(counts.total),
    statuses: words.list(statuses),
  });
  const charted = isRetest ? ` ${words.say('chart.remaining', { findings: counted(remaining.total) })}` : '';
  return [paragraph(total + charted), { type: 'chart', bars }];
}

export function overviewSection({ findings }: ReportContent, words: Words): ReportBlock[] {
  const { headlines, writeUps, counts, isRetest } = findings;
  const withVersions = needsVersions(headlines);
  const links = new Map(writeUps.map((finding) => [finding.id, findingAnchor(finding)]));
  return table(
    words,
    [
      { title: 'finding.ref', width: 17 },
      { title: 'finding.title', width: withVersions ? 41 : 46 },
      { title: 'finding.severity', width: 12 },
      { title: 'finding.cvss', width: withVersions ? 13 : 8, align: 'right' },
      { title: isRetest ? 'finding.retest_result' : 'finding.status', width: 17 },
    ],
    headlines.map((finding) => [
      { text: finding.ref, link: links.get(finding.id) },
      { text: finding.title, link: links.get(finding.id) },
      severityCell(words, finding.severity),
      listedScore(finding, words, withVersions),
      words.say(`status.${shownStatus(finding, isRetest)}`),
    ]),
    counts.total,
  );
}
