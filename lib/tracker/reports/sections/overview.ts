import { labelOf } from '../../../formats/text/words.ts';
import type { ReportBlock } from '../document.ts';
import type { FindingRows, Headline } from '../finding-rows.ts';
import {
  counted,
  formatCount,
  paragraph,
  severityCell,
  severityLabels,
  table,
  worstFirst,
} from '../wording.ts';

const STATUS_WORDS = {
  new: 'new',
  open: 'open',
  not_fixed: 'not fixed',
  partly_fixed: 'partly fixed',
  fixed: 'fixed',
  accepted_risk: 'accepted as a risk',
  not_retested: 'not retested',
};

function shownStatus({ status, retest_result }: Headline, isRetest: boolean): string {
  return retest_result ?? (isRetest && status === 'open' ? 'new' : status);
}

/** Such as ": 5 open and 2 fixed". */
function breakdown({ headlines, counts, isRetest }: FindingRows): string {
  if (headlines.length < counts.total) return '';
  const parts = Object.entries(STATUS_WORDS).flatMap(([wanted, words]) => {
    const { length } = headlines.filter((finding) => shownStatus(finding, isRetest) === wanted);
    return length > 0 ? `${formatCount(length)} ${words}` : [];
  });
  return parts.length > 1 ? `: ${new Intl.ListFormat('en-GB').format(parts)}` : '';
}

export function chartSection(findings: FindingRows): ReportBlock[] {
  const { counts, remaining, isRetest } = findings;
  if (counts.total === 0) return [paragraph('There are no findings to report.')];
  const bars = worstFirst.map((severity) => ({
    severity,
    label: severityLabels[severity],
    count: (isRetest ? remaining : counts)[severity],
  }));
  const charted = isRetest ? ` The chart counts what remains: ${counted(remaining.total, 'finding')}.` : '';
  return [
    paragraph(`This report has ${counted(counts.total, 'finding')}${breakdown(findings)}.${charted}`),
    { type: 'chart', bars },
  ];
}

export function overviewSection({ headlines, counts, isRetest }: FindingRows): ReportBlock[] {
  return table(
    [
      { title: 'Ref', width: 17 },
      { title: 'Finding', width: 46 },
      { title: 'Severity', width: 12 },
      { title: 'CVSS', width: 8, align: 'right' },
      { title: isRetest ? 'Retest result' : 'Status', width: 17 },
    ],
    headlines.map((finding) => [
      finding.ref,
      finding.title,
      severityCell(finding.severity),
      finding.cvss_score?.toFixed(1) ?? '–',
      labelOf(shownStatus(finding, isRetest)),
    ]),
    counts.total,
  );
}
