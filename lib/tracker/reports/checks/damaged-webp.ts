import type { ReportEvidence } from '../content/evidence.ts';
import type { ReportFinding } from '../content/findings.ts';
import type { Draft } from '../draft.ts';
import { offload, type TaskCall } from '../tasks.ts';

const MAX_REMEMBERED = 10_000;

/** Decoding is slow, and what is stored under a key never changes. */
const isIntactByKey = new Map<string, boolean>();

async function isIntact(call: TaskCall, { pictures }: Draft, key: string): Promise<boolean> {
  const verdict =
    isIntactByKey.get(key) ?? (await offload(call, 'canDecodeWebp', pictures.get(key) as Uint8Array));
  if (isIntactByKey.size >= MAX_REMEMBERED) isIntactByKey.clear();
  isIntactByKey.set(key, verdict);
  return verdict;
}

/** The same draft without the WebP pictures that cannot be decoded. WebP has no checksum that would tell sooner. */
export async function withoutDamagedWebp(call: TaskCall, draft: Draft): Promise<Draft> {
  const { content } = draft;
  const writeUps: ReportFinding[] = [];
  for (const finding of content.findings.writeUps) {
    const attachments: ReportEvidence[] = [];
    for (const piece of finding.attachments) {
      const { picture, listing, obstacle, ...file } = piece;
      const isDamaged = picture?.mediaType === 'image/webp' && !(await isIntact(call, draft, picture.key));
      attachments.push(isDamaged ? { ...file, obstacle: { kind: 'unreadable' } } : piece);
    }
    writeUps.push({ ...finding, attachments });
  }
  return { ...draft, content: { ...content, findings: { ...content.findings, writeUps } } };
}
