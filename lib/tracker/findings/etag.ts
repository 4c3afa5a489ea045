import type { Sql } from '../../platform/db.ts';
import { requireMatch, requireSeen, withEtag } from '../operations/etag.ts';
import type { Finding } from './schemas.ts';
import { getFinding } from './service.ts';

/**
 * Pending triage and proposals stay out of the ETag, except where reopening a false positive would confirm
 * its waiting places.
 */
function contentOf({ pentest_code, waiting, proposals, ...content }: Finding): object {
  return content.status === 'false_positive' ? { ...content, waiting } : content;
}

export async function taggedFinding(sql: Sql, id: number, headers: Headers): Promise<Finding> {
  const finding = await getFinding(sql, id);
  return withEtag(headers, finding, contentOf(finding));
}

export async function requireUnchanged(sql: Sql, request: Request, id: number): Promise<void> {
  if (!request.headers.has('If-Match')) return;
  const finding = await getFinding(sql, id);
  requireMatch(request, `Finding ${finding.ref}`, contentOf(finding));
}

export async function requireFindingsSeen(
  sql: Sql,
  ids: number[],
  seen: Record<string, string>,
): Promise<void> {
  const rows = await sql<{ id: number; name: string; version: string }[]>`
    select id, 'Finding ' || ref as name, updated_at as version from tracker_findings where id = any(${ids}::bigint[])`;
  requireSeen(seen, rows);
}
