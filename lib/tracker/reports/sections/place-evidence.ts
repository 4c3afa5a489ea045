import type { ReportFinding } from '../content/findings.ts';
import type { ReportPlace } from '../content/places.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { headed, paragraph, placeholder, shortList } from './blocks.ts';
import type { Figures } from './figures.ts';
import { markdownBlocks } from './markdown-blocks.ts';

/** Each piece of evidence under its place, with the other places that share it. The rest is counted. */
export function placeEvidence(
  { places, affected_asset, evidence_left_out, evidence_cut }: ReportFinding,
  words: Words,
  figures: Figures,
  level: number,
): ReportBlock[] {
  function nameOf({ location, outcome }: ReportPlace): string {
    const name = location ?? affected_asset ?? words.say('evidence.no_location');
    return outcome === 'fixed' ? words.say('evidence.since_fixed', { location: name }) : name;
  }
  const printed = places.filter(({ evidence }) => evidence);
  const sharers = new Map<number | null, string[]>(printed.map(({ id }) => [id, []]));
  for (const place of places) sharers.get(place.same_evidence_as)?.push(nameOf(place));
  const blocks = printed.flatMap((place) => {
    const locations = shortList(words, sharers.get(place.id) ?? []);
    const alike = locations ? [paragraph(words.say('evidence.same', { locations }))] : [];
    return headed(nameOf(place), [...markdownBlocks(place.evidence, level + 1, figures), ...alike], level);
  });
  const n = evidence_left_out + evidence_cut;
  return n > 0 ? [...blocks, placeholder(words.say('evidence.more', { n }))] : blocks;
}
