import { createYielder } from '../../../core/time-slices.ts';
import type { ReportEvidence } from '../content/evidence.ts';
import type { ReportFinding } from '../content/findings.ts';
import type { ReportContent } from '../content/read.ts';
import { MAX_EVIDENCE_MIB, MIB } from '../limits.ts';

/** The same content with each WebP image as PNG, since most versions of Word cannot show WebP. */
export async function withoutWebp(content: ReportContent): Promise<ReportContent> {
  const yieldIfDue = createYielder();
  // A PNG may be many times larger.
  let bytesLeft = content.findings.writeUps
    .flatMap(({ attachments }) => attachments)
    .reduce((left, { picture }) => left - (picture?.bytes.length ?? 0), MAX_EVIDENCE_MIB * MIB);

  async function convert(piece: ReportEvidence): Promise<ReportEvidence> {
    const { picture, listing, obstacle, ...file } = piece;
    if (picture?.mediaType !== 'image/webp') return piece;
    const { webpToPng } = await import('./webp-to-png.ts');
    const bytes = webpToPng(picture.bytes);
    await yieldIfDue();
    if (!bytes) return { ...file, obstacle: { kind: 'unreadable' } };
    const growth = bytes.length - picture.bytes.length;
    if (growth > bytesLeft) return { ...file, obstacle: { kind: 'no_room', limit: MAX_EVIDENCE_MIB } };
    bytesLeft -= growth;
    return { ...file, picture: { ...picture, bytes, mediaType: 'image/png' } };
  }

  const writeUps: ReportFinding[] = [];
  for (const finding of content.findings.writeUps) {
    const attachments: ReportEvidence[] = [];
    for (const piece of finding.attachments) attachments.push(await convert(piece));
    writeUps.push({ ...finding, attachments });
  }
  return { ...content, findings: { ...content.findings, writeUps } };
}
