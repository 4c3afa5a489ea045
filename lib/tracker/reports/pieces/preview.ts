// One piece of a finding, as the report prints it. It is read by the report's own code, so the two cannot differ.

import type { Sql } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import { isEvidenceUnmasked } from '../../findings/printing/conditions.ts';
import { mask } from '../../findings/printing/mask.ts';
import { versionOf } from '../../operations/etag.ts';
import { found } from '../../operations/resources.ts';
import { type Attachment, EvidenceReader } from '../content/evidence.ts';
import { addPlaceEvidence, chosenForm, printedForm, withoutPlace } from '../content/place-evidence.ts';
import type { Reader } from '../content/place-pages.ts';
import { readPlaces } from '../content/places.ts';
import {
  printedReproduction,
  reproductionColumns,
  type StoredReproduction,
} from '../content/reproduction.ts';
import { printable } from '../printable.ts';
import type { Piece } from './schemas.ts';

export async function previewReproduction(sql: Sql, findingId: number): Promise<Piece> {
  const rows = await sql<StoredReproduction[]>`
    select ${reproductionColumns(sql)} from tracker_findings f where id = ${findingId}`;
  const stored = found(rows, 'finding', findingId);
  const { text, isCut, secrets } = printedReproduction(stored);
  const form = isCut ? 'excerpt' : 'whole';
  const etag = versionOf([stored.reproduction]);
  return { text, form: text ? form : 'none', secrets, unmasked: stored.is_unmasked, etag };
}

/** A place that nobody has confirmed is not left out for brevity, since its turn is not known yet. */
async function isLeftOut(reader: Reader, findingId: number, id: number): Promise<boolean> {
  const findings = await readPlaces(reader, [findingId]);
  await addPlaceEvidence(reader, findings);
  const place = findings.get(findingId)?.places.find((each) => each.id === id);
  return place?.evidence === null && place.same_evidence_as === null;
}

type PlaceRow = Pick<Piece, 'form' | 'unmasked'> & { written: string | null };

export async function readPlace(sql: Sql, id: number): Promise<PlaceRow & Pick<Piece, 'etag'>> {
  const rows = await sql<PlaceRow[]>`
    select ${withoutPlace(sql)} as written, ${isEvidenceUnmasked(sql)} as unmasked,
      case when state = 'false_positive' then 'none' else coalesce(${chosenForm(sql)}, 'excerpt') end as form
    from tracker_occurrences o where id = ${id}`;
  const place = found(rows, 'occurrence', id);
  return { ...place, etag: versionOf([place.written]) };
}

export async function previewPlace(reader: Reader, findingId: number, id: number): Promise<Piece> {
  const { written, form, unmasked, etag } = await readPlace(reader.sql, id);
  const facts = { secrets: mask(printable(written ?? '')).count, unmasked, etag };
  if (!written || form === 'none' || (await isLeftOut(reader, findingId, id)))
    return { text: null, form: 'none', ...facts };
  return { text: printedForm(written, { form, unmasked }), form, ...facts };
}

export async function previewAttachment(sql: Sql, files: FileStore, id: number): Promise<Piece> {
  const rows = await sql<Attachment[]>`
    select id, name, content_type, size, caption, file_key, unmasked from tracker_attachments where id = ${id}`;
  const file = found(rows, 'attachment', id);
  const { unmasked } = file;
  const etag = versionOf([file.file_key]);
  const reader = new EvidenceReader(files);
  const { listing: open } = await reader.read({ ...file, unmasked: true });
  const listing = open && !unmasked ? (await reader.read(file)).listing : open;
  if (!open || !listing) return { text: null, form: 'none', secrets: 0, unmasked, etag };
  const form = listing.is_cut ? 'excerpt' : 'whole';
  return { text: listing.text, form, secrets: mask(open.text).count, unmasked, etag };
}
