import type { Sql } from '../../platform/db.ts';
import { requireMatch, withEtag } from '../operations/etag.ts';
import type { Finding } from './schemas.ts';
import { getFinding } from './service.ts';

/** A new name for the engagement, or something that waits beside the finding, is no change to it. */
function contentOf({ pentest_code, waiting, proposals, ...content }: Finding): object {
  return content;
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
