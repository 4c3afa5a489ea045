import type { SheetColumn } from '../../findings/excel/sheet.ts';
import type { WordKey } from '../words/standard.ts';
import type { Words } from '../words/words.ts';
import type { RemediationRow } from './rows.ts';

type Column = SheetColumn<RemediationRow>;

export function remediationColumns(words: Words, isRetest: boolean): Column[] {
  const column = (
    title: WordKey,
    width: number,
    value: Column['value'],
    style?: Column['style'],
  ): Column => ({
    title: words.say(title),
    width,
    value,
    ...(style && { style }),
  });
  const retestColumns = [
    column('finding.retest_result', 16, (row) => words.say(`status.${row.retest_result ?? 'new'}`)),
    column('finding.note', 36, (row) => row.note),
  ];
  return [
    column('finding.ref', 16, (row) => row.ref),
    column('finding.title', 44, (row) => row.title),
    column(
      'finding.severity',
      12,
      (row) => words.say(`severity.${row.severity}`),
      (row) => row.severity,
    ),
    column(
      'remediation.score',
      14,
      (row) => row.cvss_score,
      () => 'score',
    ),
    column('remediation.version', 16, (row) => row.cvss_version),
    column('hosts.host', 26, (row) => row.host),
    column('finding.location', 40, (row) => row.location),
    column('finding.status', 16, (row) =>
      words.say(row.status === 'accepted_risk' ? 'status.accepted_risk' : 'status.open'),
    ),
    ...(isRetest ? retestColumns : []),
    column('finding.description', 70, (row) => row.description),
    column('finding.remediation', 70, (row) => row.remediation),
    column('remediation.owner', 20, () => null),
    column(
      'remediation.due_date',
      14,
      () => null,
      () => 'day',
    ),
  ];
}
