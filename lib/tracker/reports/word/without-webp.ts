import type { ReportEvidence } from '../content/evidence.ts';
import type { ReportFinding } from '../content/findings.ts';
import type { Draft } from '../draft.ts';
import { MAX_EVIDENCE_MIB, MIB } from '../limits.ts';
import { offload, type TaskCall } from '../tasks.ts';

/** The same draft with each WebP image as PNG, since most versions of Word cannot show WebP. */
export async function withoutWebp(call: TaskCall, draft: Draft): Promise<Draft> {
  const { content } = draft;
  const pictures = new Map(draft.pictures);
  // A PNG may be many times larger.
  let bytesLeft = content.findings.writeUps
    .flatMap(({ attachments }) => attachments)
    .reduce((left, { picture }) => left - (picture ? bytesOf(picture).length : 0), MAX_EVIDENCE_MIB * MIB);

  function bytesOf({ key }: { key: string }): Uint8Array {
    return draft.pictures.get(key) as Uint8Array;
  }

  async function convert(piece: ReportEvidence): Promise<ReportEvidence> {
    const { picture, listing, obstacle, ...file } = piece;
    if (picture?.mediaType !== 'image/webp') return piece;
    const bytes = await offload(call, 'webpToPng', bytesOf(picture));
    if (!bytes) return { ...file, obstacle: { kind: 'unreadable' } };
    const growth = bytes.length - bytesOf(picture).length;
    if (growth > bytesLeft) return { ...file, obstacle: { kind: 'no_room', limit: MAX_EVIDENCE_MIB } };
    bytesLeft -= growth;
    pictures.set(picture.key, bytes);
    return { ...file, picture: { ...picture, mediaType: 'image/png' } };
  }

  const writeUps: ReportFinding[] = [];
  for (const finding of content.findings.writeUps) {
    const attachments: ReportEvidence[] = [];
    for (const piece of finding.attachments) attachments.push(await convert(piece));
    writeUps.push({ ...finding, attachments });
  }
  return { ...draft, pictures, content: { ...content, findings: { ...content.findings, writeUps } } };
}
