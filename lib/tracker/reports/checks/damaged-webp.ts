import { createYielder } from '../../../core/time-slices.ts';
import type { ReportEvidence } from '../content/evidence.ts';
import type { ReportFinding } from '../content/findings.ts';
import type { Draft } from '../draft.ts';

const MAX_REMEMBERED = 10_000;

/** Decoding is slow, and what is stored under a key never changes. */
const isIntactByKey = new Map<string, boolean>();

async function isIntact(key: string, bytes: Uint8Array): Promise<boolean> {
  const { canDecodeWebp } = await import('../word/webp-to-png.ts');
  const verdict = isIntactByKey.get(key) ?? canDecodeWebp(bytes);
  if (isIntactByKey.size >= MAX_REMEMBERED) isIntactByKey.clear();
  isIntactByKey.set(key, verdict);
  return verdict;
}

/** The same draft without the WebP pictures that cannot be decoded. WebP has no checksum that would tell sooner. */
export async function withoutDamagedWebp(draft: Draft): Promise<Draft> {
  const { content } = draft;
  const pause = createYielder();
  const writeUps: ReportFinding[] = [];
  for (const finding of content.findings.writeUps) {
    const attachments: ReportEvidence[] = [];
    for (const piece of finding.attachments) {
      const { picture, listing, obstacle, ...file } = piece;
      const isDamaged =
        picture?.mediaType === 'image/webp' && !(await isIntact(file.file_key, picture.bytes));
      attachments.push(isDamaged ? { ...file, obstacle: { kind: 'unreadable' } } : piece);
      await pause();
    }
    writeUps.push({ ...finding, attachments });
  }
  return { ...draft, content: { ...content, findings: { ...content.findings, writeUps } } };
}
