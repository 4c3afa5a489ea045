import { Refusal } from '../../http/errors.ts';
import { digest } from '../../sign-in/secrets.ts';
import type { Finding } from './schemas.ts';

/** Made from the content, so it changes whoever wrote the row. Renaming the engagement does not count. */
function versionOf(finding: Finding): string {
  return digest(JSON.stringify({ ...finding, pentest_code: undefined })).slice(0, 32);
}

export function withEtag(headers: Headers, finding: Finding): Finding {
  headers.set('ETag', `"${versionOf(finding)}"`);
  return finding;
}

/** Weak tags count too, because a compressing proxy weakens the tag that it passes on. */
export function requireMatch(request: Request, finding: Finding): Finding {
  const header = request.headers.get('If-Match');
  if (header === null) return finding;
  const versions = header.split(',').map((tag) => tag.trim().replace(/^W\/|"/g, ''));
  if (versions.includes('*') || versions.includes(versionOf(finding))) return finding;
  throw new Refusal(
    'precondition_failed',
    `Finding ${finding.ref} has changed since it was read: If-Match is not its current ETag`,
  );
}
