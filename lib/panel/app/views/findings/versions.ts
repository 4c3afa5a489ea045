import type { BodyOf, ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { announce } from '../../data/events.ts';
import { asSeen, Outdated, seenOf } from '../../data/seen.ts';
import { readVersion, unlessChanged } from '../../data/versions.ts';

export type Finding = ReplyOf<'GET /findings/{finding_id}'>;
export type Changes = BodyOf<'PATCH /findings/{finding_id}'>;
export type BulkChanges = Omit<BodyOf<'POST /pentests/{pentest_id}/findings/bulk'>, 'finding_ids'>;

/** A finding as it was at one moment. */
export interface FindingVersion {
  finding: Finding;
  etag: string;
}

export async function versionFrom(pending: Promise<Response>): Promise<FindingVersion> {
  const { data: finding, etag } = await readVersion<Finding>(pending);
  return { finding, etag };
}

export function readFinding(finding_id: number): Promise<FindingVersion> {
  return versionFrom(api.send('GET /findings/{finding_id}', { finding_id }));
}

/** Undefined when someone has changed the finding since that version. */
export function changeFinding(
  { finding, etag }: FindingVersion,
  body: Changes,
): Promise<FindingVersion | undefined> {
  const headers = { 'If-Match': etag };
  const sent = api.send('PATCH /findings/{finding_id}', { finding_id: finding.id, body, headers });
  return unlessChanged(versionFrom(sent));
}

/** Goes back to before a revision. Undefined when someone has changed the finding since that version. */
export function restoreFinding(
  { finding, etag }: FindingVersion,
  revision_id: number,
): Promise<FindingVersion | undefined> {
  const sent = api.send('POST /findings/{finding_id}/revisions/{revision_id}/restore', {
    finding_id: finding.id,
    revision_id,
    headers: { 'If-Match': etag },
  });
  return unlessChanged(versionFrom(sent));
}

/** Awaits a change to the version on screen. If that is outdated, it reloads the view and throws. */
export async function requireCurrent(pending: Promise<FindingVersion | undefined>): Promise<void> {
  if (await pending) return;
  announce('changed');
  throw new Outdated('This finding has changed since you opened it');
}

/** A list has no ETags, so `updated_at` serves as the version. */
export function listedVersion({ updated_at }: Finding): string {
  return updated_at;
}

/** Changes findings of a list, unless one has changed since it was listed. */
export function changeListed(
  pentest_id: number,
  findings: Finding[],
  changes: BulkChanges,
): Promise<unknown> {
  const body = {
    ...changes,
    finding_ids: findings.map(({ id }) => id),
    seen: seenOf(findings, listedVersion),
  };
  return asSeen(api.call('POST /pentests/{pentest_id}/findings/bulk', { pentest_id, body }));
}
