import type { ReportContent } from '../content/read.ts';
import type { Cover } from '../document.ts';
import type { Words } from '../words/words.ts';
import { knownFacts } from './blocks.ts';
import { fieldFacts, reportedFields } from './custom-fields.ts';

function periodOf(words: Words, start: string, end: string): string {
  if (start && end) return start === end ? start : words.say('cover.from_to', { start, end });
  return (start && words.say('cover.from', { start })) || (end && words.say('cover.until', { end }));
}

export function coverOf(content: ReportContent, words: Words): Cover {
  const { pentest, organization, version, date, findings } = content;
  const { name: title, code, starts_on, ends_on, retest_of } = pentest;
  const client = pentest.client?.trim() ?? '';
  const startDate = starts_on ? words.date(starts_on) : '';
  const endDate = ends_on ? words.date(ends_on) : '';
  const reportDate = words.date(date);
  return {
    kind: words.say(retest_of !== null || findings.isRetest ? 'cover.retest' : 'cover.test'),
    title,
    code,
    client,
    organization,
    facts: knownFacts(words, [
      ['cover.client', client],
      ['cover.organization', organization],
      ['cover.period', periodOf(words, startDate, endDate)],
      ['cover.date', reportDate],
      ['cover.code', code],
      ['cover.version', version],
    ]).concat(fieldFacts(reportedFields(content, 'engagement'), pentest.fields, words)),
    notice: words.say('cover.notice'),
    footer: words.say('cover.footer', { code }),
  };
}
