import { Refusal } from '../../http/errors.ts';
import { digest } from '../../sign-in/secrets.ts';

/** Made from the content, so it changes whoever wrote the row. */
function versionOf(content: object): string {
  return digest(JSON.stringify(content)).slice(0, 32);
}

export function withEtag<Reply extends object>(
  headers: Headers,
  reply: Reply,
  content: object = reply,
): Reply {
  headers.set('ETag', `"${versionOf(content)}"`);
  return reply;
}

/** Weak tags count too, because a compressing proxy weakens the tag that it passes on. */
export function requireMatch(request: Request, name: string, content: object): void {
  const header = request.headers.get('If-Match');
  if (header === null) return;
  const versions = header.split(',').map((tag) => tag.trim().replace(/^W\/|"/g, ''));
  if (versions.includes('*') || versions.includes(versionOf(content))) return;
  throw new Refusal(
    'precondition_failed',
    `${name} has changed since it was read: If-Match is not its current ETag`,
  );
}
