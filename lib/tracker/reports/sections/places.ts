import type { ReportFinding } from '../content/findings.ts';
import type { ReportPlace } from '../content/places.ts';
import type { ReportContent } from '../content/read.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { locationsAnchor } from './anchors.ts';
import { type Column, placeholder, table } from './blocks.ts';

/** A finding with more places than this lists its first few, and all of them in the appendix. */
const MANY_PLACES = 20;
const FIRST_PLACES = 10;
/** In characters of a table's monospace text, with a gap after each location. */
const LINE_LENGTH = 84;
const GAP = 3;
const MAX_COLUMNS = 4;

export function outcomeLabel(
  { outcome }: ReportPlace,
  { retest_result }: ReportFinding,
  words: Words,
): string {
  return words.say(`status.${outcome === 'not_fixed' && !retest_result ? 'open' : outcome}`);
}

/** What the retest's scans showed of the place. Empty without a proof. */
export function proofText({ proof }: ReportPlace, words: Words): string {
  if (!proof) return '';
  return words.say(`proof.${proof.state}`, {
    date: words.date(proof.day),
    port: proof.port,
    host: proof.host,
  });
}

/** As many abreast as fit, since most are short. */
function grid(names: string[]): ReportBlock {
  const longest = names.reduce((most, { length }) => Math.max(most, length), 0);
  const length = Math.max(1, Math.min(MAX_COLUMNS, Math.floor(LINE_LENGTH / (longest + GAP))));
  return {
    type: 'table',
    columns: Array.from({ length }, () => ({ title: '', width: 100 / length, monospace: true })),
    rows: Array.from({ length: Math.ceil(names.length / length) }, (_, row) =>
      Array.from({ length }, (_, column) => ({ text: names[row * length + column] ?? '' })),
    ),
  };
}

/** A plain list if all locations share the finding's status and have no notes, and else a table. */
function placeList(finding: ReportFinding, places: ReportPlace[], words: Words): ReportBlock[] {
  const { is_mixed, affected_asset, retest_result } = finding;
  const nameOf = ({ location }: ReportPlace): string => location ?? affected_asset ?? '–';
  const hasRemarks = places.some(({ note, proof }) => note || proof);
  if (is_mixed || hasRemarks) {
    const columns: Column[] = [
      { title: 'finding.location', width: hasRemarks ? 40 : 82, monospace: true },
      { title: retest_result ? 'finding.retest_result' : 'finding.status', width: 18 },
    ];
    if (hasRemarks) columns.push({ title: 'finding.note', width: 42 });
    const rows = places.map((place) =>
      [
        nameOf(place),
        outcomeLabel(place, finding, words),
        [proofText(place, words), place.note].filter(Boolean).join(' '),
      ].slice(0, columns.length),
    );
    return table(words, columns, rows);
  }
  if (finding.places_total < 2) return [];
  if (places.length > MANY_PLACES) return [grid(places.map(nameOf))];
  const items = places.map((place) => [
    { type: 'paragraph' as const, children: [{ type: 'text' as const, text: nameOf(place) }] },
  ]);
  return [{ type: 'markdown', blocks: [{ type: 'list', items }] }];
}

function allPlaces(finding: ReportFinding, words: Words): ReportBlock[] {
  const n = finding.places_total - finding.places.length;
  const more = n > 0 ? [placeholder(words.say('finding.more_locations', { n }))] : [];
  return [...placeList(finding, finding.places, words), ...more];
}

function hasMany({ places }: ReportFinding): boolean {
  return places.length > MANY_PLACES;
}

/** Without an appendix of locations in the report, all are listed here. */
export function locationBlocks(finding: ReportFinding, words: Words, hasAppendix: boolean): ReportBlock[] {
  if (!hasAppendix || !hasMany(finding)) return allPlaces(finding, words);
  const text = words.say('finding.all_locations', { shown: FIRST_PLACES, n: finding.places_total });
  return [
    ...placeList(finding, finding.places.slice(0, FIRST_PLACES), words),
    { type: 'paragraph', text, link: locationsAnchor(finding) },
  ];
}

export function locationsAppendix({ findings }: ReportContent, words: Words): ReportBlock[] {
  return findings.writeUps.filter(hasMany).flatMap((finding): ReportBlock[] => [
    {
      type: 'heading',
      level: 2,
      text: `${finding.ref} ${finding.title}`,
      anchor: locationsAnchor(finding),
    },
    ...allPlaces(finding, words),
  ]);
}
