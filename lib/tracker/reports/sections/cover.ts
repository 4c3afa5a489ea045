import { longDate } from '../../../formats/text/words.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { Cover } from '../document.ts';
import { knownFacts } from '../wording.ts';

function periodOf(start: string, end: string): string {
  if (start && end) return start === end ? start : `${start} to ${end}`;
  return (start && `From ${start}`) || (end && `Until ${end}`);
}

export function coverOf(pentest: Pentest, organization: string, isRetest: boolean): Cover {
  const { name: title, code, starts_on, ends_on, time_zone } = pentest;
  const client = pentest.client?.trim() ?? '';
  const startDate = starts_on ? longDate(new Date(starts_on)) : '';
  const endDate = ends_on ? longDate(new Date(ends_on)) : '';
  const reportDate = longDate(new Date(), time_zone);
  return {
    kind: isRetest ? 'Retest report' : 'Penetration test report',
    title,
    code,
    client,
    organization,
    startDate,
    endDate,
    reportDate,
    facts: knownFacts([
      ['Prepared for', client],
      ['Prepared by', organization],
      ['Test period', periodOf(startDate, endDate)],
      ['Report date', reportDate],
      ['Reference', code],
    ]),
    notice:
      'Confidential. This report describes security weaknesses and how to exploit them. Share it only with those who need it. It reflects the systems in scope at the time of testing.',
    footer: `Confidential · ${code}`,
  };
}
