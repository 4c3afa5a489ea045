import type { ReportFinding, ReportPlace } from '../content/findings.ts';
import type { ReportBlock } from '../document.ts';
import { MAX_PRINTED_EVIDENCE_LENGTH } from '../limits.ts';
import type { Words } from '../words/words.ts';
import { type Column, headed, paragraph, placeholder, table } from './blocks.ts';
import type { Figures } from './figures.ts';
import { markdownBlocks } from './markdown-blocks.ts';

export function outcomeLabel(
  { outcome }: ReportPlace,
  { retest_result }: ReportFinding,
  words: Words,
): string {
  return words.say(`status.${outcome === 'not_fixed' && !retest_result ? 'open' : outcome}`);
}

/** A plain list if all locations share the finding's status and have no notes, and else a table. */
export function locationBlocks(finding: ReportFinding, words: Words): ReportBlock[] {
  const { places, places_total, is_mixed, affected_asset, retest_result } = finding;
  const n = places_total - places.length;
  const more = n > 0 ? [placeholder(words.say('finding.more_locations', { n }))] : [];
  const hasRemarks = places.some(({ note, proof }) => note || proof);
  if (is_mixed || hasRemarks) {
    const columns: Column[] = [
      { title: 'finding.location', width: hasRemarks ? 40 : 82, monospace: true },
      { title: retest_result ? 'finding.retest_result' : 'finding.status', width: 18 },
    ];
    if (hasRemarks) columns.push({ title: 'finding.note', width: 42 });
    const rows = places.map((place) =>
      [
        place.location ?? affected_asset ?? '–',
        outcomeLabel(place, finding, words),
        [place.proof, place.note].filter(Boolean).join(' '),
      ].slice(0, columns.length),
    );
    return [...table(words, columns, rows), ...more];
  }
  if (places.length < 2) return [];
  const items = places.map(({ location }) => [
    { type: 'paragraph' as const, children: [{ type: 'text' as const, text: location ?? '' }] },
  ]);
  return [{ type: 'markdown', blocks: [{ type: 'list', items }] }, ...more];
}

/** Places with the same evidence share it. Past a few pages, the rest is only counted. */
export function placeEvidence(
  { places, affected_asset }: ReportFinding,
  words: Words,
  figures: Figures,
  level: number,
): ReportBlock[] {
  const locationsByEvidence = new Map<string, string[]>();
  for (const { evidence: whole, location, outcome } of places) {
    const place = location ?? affected_asset ?? words.say('evidence.no_location');
    const name = outcome === 'fixed' ? words.say('evidence.since_fixed', { location: place }) : place;
    // Some tools begin with the place, which the heading gives.
    const evidence = whole?.replace(/^`(.+)`(?:\n\n|$)/, (line, url) => (url === location ? '' : line));
    if (evidence) locationsByEvidence.set(evidence, [...(locationsByEvidence.get(evidence) ?? []), name]);
  }
  let [length, unshown] = [0, 0];
  const blocks = [...locationsByEvidence].flatMap(([evidence, [first, ...others]]) => {
    if (length >= MAX_PRINTED_EVIDENCE_LENGTH) {
      unshown += 1 + others.length;
      return [];
    }
    length += evidence.length;
    const alike =
      others.length > 0 ? [paragraph(words.say('evidence.same', { locations: others.join(', ') }))] : [];
    return headed(first as string, [...markdownBlocks(evidence, level + 1, figures), ...alike], level);
  });
  return unshown > 0 ? [...blocks, placeholder(words.say('evidence.more', { n: unshown }))] : blocks;
}
