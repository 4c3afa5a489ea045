import { ApiError } from '../../../../client/http.ts';
import { randomSecret } from '../../../../core/secrets.ts';
import { api } from '../../data/client.ts';
import type { EvidenceDraft } from './evidence-draft.ts';
import { bodyOf, differences, fieldsOf } from './fields.ts';
import { type Attempt, type FindingDraft, fieldsIn, rebased } from './finding-draft.ts';
import { publishes } from './statuses.ts';
import { type Changes, changeFinding, type FindingVersion, readFinding, versionFrom } from './versions.ts';

/** The user can keep typing during a save, so each step reads the draft anew. */
export interface Save {
  pentestId: number;
  draft(): FindingDraft;
  update(part: Partial<FindingDraft>): void;
  evidence: EvidenceDraft;
  /** The user has discarded the draft. */
  signal: AbortSignal;
  /** Told while the request that cannot be taken back is under way. */
  onSending(isSending: boolean): void;
}

function bodyFor({ base }: FindingDraft, { changes, attachments }: Attempt): Changes {
  return { ...bodyOf(fieldsOf(base?.finding), changes), ...(attachments.length > 0 && { attachments }) };
}

/** Tries the newest request first. If an earlier one created the finding, the key is refused with all others. */
async function create({ pentestId, draft }: Save): Promise<[Attempt, FindingVersion]> {
  const headers = { 'Idempotency-Key': draft().idempotencyKey ?? '' };
  for (const [at, attempt] of draft().unanswered.entries()) {
    const body = { title: '', ...bodyFor(draft(), attempt) };
    try {
      const sent = api.send('POST /pentests/{pentest_id}/findings', { pentest_id: pentestId, body, headers });
      return [attempt, await versionFrom(sent)];
    } catch (error) {
      const passedOver = at === 0 ? [422] : [400, 413, 422];
      if (!(error instanceof ApiError && passedOver.includes(error.status))) throw error;
    }
  }
  throw new Error('Another window has created this finding. Copy your changes into that one.');
}

/** Sends the text and the evidence in one request. If a colleague saved first, the draft stays as it is. */
async function send(save: Save): Promise<void> {
  const { draft, update, evidence } = save;
  const { base, changes, unanswered } = draft();
  const idempotencyKey = unanswered.length > 0 ? draft().idempotencyKey : randomSecret(32);
  const attempt = { changes, attachments: evidence.changes };
  const others = unanswered.filter((each) => JSON.stringify(each) !== JSON.stringify(attempt));
  // Stored first, since the window may be closed or reloaded before the answer.
  update({ idempotencyKey, unanswered: [attempt, ...others] });
  const request: Promise<[Attempt, FindingVersion | undefined]> = base
    ? changeFinding(base, bodyFor(draft(), attempt)).then((saved) => [attempt, saved])
    : create(save);
  const [sent, saved] = await evidence.sentWith(
    request.catch((error) => {
      if (error instanceof ApiError && error.status < 500) update({ unanswered });
      throw error;
    }),
  );
  if (!saved) return update({ unanswered });
  const sentFields = { ...fieldsOf(base?.finding), ...sent.changes };
  update({ base: saved, changes: differences(sentFields, fieldsIn(draft())), unanswered: [] });
  evidence.markSaved(sent.attachments);
}

/** Stops the save if it would accept the finding, because the user has not read the colleague's changes yet. */
async function mergeNewer({ draft, update, signal }: Save, base: FindingVersion): Promise<void> {
  const theirs = await readFinding(base.finding.id);
  if (theirs.etag === base.etag || signal.aborted) return;
  update(rebased(draft(), theirs));
  if (publishes(theirs.finding.status, fieldsIn(draft()).status))
    throw new Error(
      `Not saved yet: ${theirs.finding.ref} has changed since you began to edit, and saving would put that in the report. The form now shows the new version with your changes. Read it, then save again.`,
    );
}

/** Gives the finding's id once nothing is left to save, or nothing if the draft was discarded meanwhile. */
export async function saveDraft(save: Save): Promise<number | undefined> {
  const { draft, evidence, signal, onSending } = save;
  const isDone = (): boolean =>
    Object.keys(draft().changes).length + evidence.changes.length + draft().unanswered.length === 0;
  while (!signal.aborted) {
    const { base, conflicts } = draft();
    if (base && isDone()) return base.finding.id;
    if (conflicts.length > 0)
      throw new Error('Not saved yet. Choose a version of each field that a colleague changed too.');
    if (base) await evidence.catchUp(base.finding.id);
    await evidence.upload(save.pentestId);
    // An attachment, a review or a decision on a place makes a new version too.
    if (base) await mergeNewer(save, base);
    if (signal.aborted || draft().base !== base || evidence.added.some((file) => !file.isUploaded)) continue;
    onSending(true);
    await send(save).finally(() => onSending(false));
  }
  return undefined;
}
