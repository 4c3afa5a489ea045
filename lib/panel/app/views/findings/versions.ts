import { ApiError } from '../../../../client/http.ts';
import type { BodyOf, ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { announce } from '../../data/events.ts';
import { asSeen, Outdated, seenOf } from '../../data/seen.ts';

export type Finding = ReplyOf<'GET /findings/{finding_id}'>;
export type Changes = BodyOf<'PATCH /findings/{finding_id}'>;
export type BulkChanges = Omit<BodyOf<'POST /pentests/{pentest_id}/findings/bulk'>, 'finding_ids'>;

/** A finding as it was at one moment. */
export interface Version {
  finding: Finding;
  etag: string;
}

export async function versionFrom(pending: Promise<Response>): Promise<Version> {
  const response = await pending;
  return { finding: await response.json(), etag: response.headers.get('ETag') ?? '*' };
}

export function readFinding(finding_id: number): Promise<Version> {
  return versionFrom(api.send('GET /findings/{finding_id}', { finding_id }));
}

async function unlessChanged(pending: Promise<Response>): Promise<Version | undefined> {
  try {
    return await versionFrom(pending);
  } catch (error) {
    if (error instanceof ApiError && error.status === 412) return undefined;
    throw error;
  }
}

/** Undefined when someone has changed the finding since that version. */
export function changeFinding({ finding, etag }: Version, body: Changes): Promise<Version | undefined> {
  const headers = { 'If-Match': etag };
  return unlessChanged(api.send('PATCH /findings/{finding_id}', { finding_id: finding.id, body, headers }));
}

/** Goes back to before a revision. Undefined when someone has changed the finding since that version. */
export function restoreFinding(
  { finding, etag }: Version,
  revision_id: number,
): Promise<Version | undefined> {
  return unlessChanged(
    api.send('POST /findings/{finding_id}/revisions/{revision_id}/restore', {
      finding_id: finding.id,
      revision_id,
      headers: { 'If-Match': etag },
    }),
  );
}

/** For a change that was meant for the version on screen: shows the newer one, and says so. */
export async function requireCurrent(pending: Promise<Version | undefined>): Promise<void> {
  if (await pending) return;
  announce('changed');
  throw new Outdated('This finding has changed since you opened it');
}

/** A list gives no ETags. */
export function listedVersion({ updated_at }: Finding): string {
  return updated_at;
}

/** Changes findings of a list, unless one is no longer as it is given here. */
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
