import { ApiError } from '../../../../client/http.ts';
import type { BodyOf, ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/api.ts';

export type Finding = ReplyOf<'GET /findings/{finding_id}'>;
export type Changes = BodyOf<'PATCH /findings/{finding_id}'>;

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

/** Undefined when someone has changed the finding since that version. */
export async function changeFinding({ finding, etag }: Version, body: Changes): Promise<Version | undefined> {
  try {
    return await versionFrom(
      api.send('PATCH /findings/{finding_id}', {
        finding_id: finding.id,
        body,
        headers: { 'If-Match': etag },
      }),
    );
  } catch (error) {
    if (error instanceof ApiError && error.status === 412) return undefined;
    throw error;
  }
}
