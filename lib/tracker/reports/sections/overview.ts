import type { ReportBlock } from '../document.ts';
import type { FindingRows } from '../finding-rows.ts';
import {
  counted,
  figures,
  labelOf,
  paragraph,
  severityCell,
  severityLabels,
  table,
  worstFirst,
} from '../wording.ts';

const STANDINGS = { open: 'open', fixed: 'fixed', accepted_risk: 'accepted as a risk' };

/** Such as ": 5 open and 2 fixed". */
function standingOf({ headlines, counts }: FindingRows): string {
  if (headlines.length < counts.total) return '';
  const parts = Object.entries(STANDINGS).flatMap(([wanted, words]) => {
    const { length } = headlines.filter(({ status }) => status === wanted);
    return length > 0 ? `${figures(length)} ${words}` : [];
  });
  return parts.length > 1 ? `: ${new Intl.ListFormat('en-GB').format(parts)}` : '';
}

export function chartSection(findings: FindingRows): ReportBlock[] {
  const { counts } = findings;
  if (counts.total === 0) return [paragraph('There are no findings to report.')];
  const bars = worstFirst.map((severity) => ({
    severity,
    label: severityLabels[severity],
    count: counts[severity],
  }));
  return [
    paragraph(`This report has ${counted(counts.total, 'finding')}${standingOf(findings)}.`),
    { type: 'chart', bars },
  ];
}

export function overviewSection({ headlines, counts }: FindingRows): ReportBlock[] {
  const isRetest = headlines.some(({ retest_result }) => retest_result);
  return table(
    [
      { title: 'Ref', width: 17 },
      { title: 'Finding', width: 46 },
      { title: 'Severity', width: 12 },
      { title: 'CVSS', width: 8, align: 'right' },
      { title: isRetest ? 'Retest result' : 'Status', width: 17 },
    ],
    headlines.map(({ ref, title, severity, cvss_score, status, retest_result }) => [
      ref,
      title,
      severityCell(severity),
      cvss_score?.toFixed(1) ?? '–',
      labelOf(isRetest ? (retest_result ?? 'new') : status),
    ]),
    counts.total,
  );
}
