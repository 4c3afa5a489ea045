import type { Severity } from '../../findings/severity.ts';
import { worstFirst } from '../content/findings.ts';
import type { Method } from '../content/method.ts';
import type { ReportContent } from '../content/read.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { headed, paragraph, severityCell, table } from './blocks.ts';
import { describeScale } from './scores.ts';
import { phaseName } from './stored-words.ts';

const SCORES: Record<Severity, [from: number, to: number]> = {
  critical: [9, 10],
  high: [7, 8.9],
  medium: [4, 6.9],
  low: [0.1, 3.9],
  info: [0, 0],
};
const STAGES = ['in_scope', 'discovery', 'alive', 'ports', 'services'] as const;

function introduced(text: string, blocks: ReportBlock[]): ReportBlock[] {
  return blocks.length > 0 ? [paragraph(text), ...blocks] : [];
}

function phasesTable({ phases }: Method, words: Words): ReportBlock[] {
  return table(
    words,
    [
      { title: 'phases.phase', width: 70 },
      { title: 'phases.status', width: 30 },
    ],
    phases.map(({ name, status }) => [phaseName(name, words), words.say(`phases.${status}`)]),
  );
}

function checklistTable({ checked }: Method, words: Words): ReportBlock[] {
  return table(
    words,
    [
      { title: 'checklist.asset', width: 49, monospace: true },
      { title: 'checklist.done', width: 16, align: 'right' },
      { title: 'checklist.skipped', width: 19, align: 'right' },
      { title: 'checklist.open', width: 16, align: 'right' },
    ],
    checked.rows.map(({ value, done, skipped, open }) => [
      value,
      ...[done, skipped, open].map((count) => words.number(count)),
    ]),
    checked.total,
  );
}

function networkTable({ funnel }: Method, words: Words): ReportBlock[] {
  if (funnel.discovery === 0) return [];
  return table(
    words,
    [
      { title: 'network.stage', width: 60 },
      { title: 'network.addresses', width: 40, align: 'right' },
    ],
    STAGES.map((stage) => [words.say(`network.${stage}`), words.number(funnel[stage])]),
  );
}

function ratingsTable(words: Words): ReportBlock[] {
  return table(
    words,
    [
      { title: 'finding.severity', width: 18 },
      { title: 'ratings.score', width: 22 },
      { title: 'ratings.advice', width: 60 },
    ],
    worstFirst.map((severity) => {
      const [from = '', to = ''] = SCORES[severity].map((score) => words.score(score));
      const scores = from === to ? from : words.say('ratings.range', { from, to });
      return [severityCell(words, severity), scores, words.say(`ratings.${severity}`)];
    }),
  );
}

export function methodSection({ method, findings }: ReportContent, words: Words): ReportBlock[] {
  const checklist = introduced(words.say('checklist.introduction'), checklistTable(method, words));
  const ratings = introduced(describeScale(findings.headlines, words), ratingsTable(words));
  return [
    ...headed(words.say('phases.title'), phasesTable(method, words)),
    ...headed(words.say('network.title'), networkTable(method, words)),
    ...headed(words.say('checklist.title'), checklist),
    ...headed(words.say('ratings.title'), findings.counts.total > 0 ? ratings : []),
  ];
}
