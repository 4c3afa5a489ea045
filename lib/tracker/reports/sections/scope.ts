import type { Pentest } from '../../operations/pentest.ts';
import type { Listed } from '../content/listed.ts';
import type { ReportContent } from '../content/read.ts';
import type { Target } from '../content/scope.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { headed, knownFacts, table } from './blocks.ts';
import { fieldParts, reportedFields } from './custom-fields.ts';
import { Figures } from './figures.ts';
import { markdownBlocks } from './markdown-blocks.ts';

export function describeTarget(words: Words, { kind, label }: Target): string {
  return label || words.say(`scope.${kind}`);
}

function targetsTable({ rows, total }: Listed<Target>, words: Words): ReportBlock[] {
  return table(
    words,
    [
      { title: 'scope.target', width: 52, monospace: true },
      { title: 'scope.description', width: 48 },
    ],
    rows.map((target) => [target.value, describeTarget(words, target)]),
    total,
  );
}

function limitsOf({ scan_windows, time_zone, excluded_ports }: Pentest, words: Words): ReportBlock[] {
  const windows = scan_windows.map(({ days, from, to }) => {
    const named = days.map((day) => words.weekday(day)).join(', ');
    return words.say('scope.window', {
      days: new Set(days).size === 7 ? words.say('scope.every_day') : named,
      from,
      to,
    });
  });
  const facts = knownFacts(words, [
    ['scope.hours', windows.length > 0 ? `${windows.join('; ')} (${time_zone})` : null],
    ['scope.excluded_ports', excluded_ports.join(', ')],
  ]);
  return facts.length > 0 ? [{ type: 'facts', facts }] : [];
}

export function scopeSection(content: ReportContent, words: Words): ReportBlock[] {
  const { pentest, inScope, outOfScope } = content;
  return [
    ...markdownBlocks(pentest.description, 2, new Figures(words)),
    ...headed(words.say('scope.in'), targetsTable(inScope, words)),
    ...headed(words.say('scope.out'), targetsTable(outOfScope, words)),
    ...headed(words.say('scope.limits'), limitsOf(pentest, words)),
    ...fieldParts(reportedFields(content, 'engagement'), pentest.fields, words, new Figures(words), 2),
  ];
}
