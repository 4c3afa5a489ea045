import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { digest } from '../../core/secrets.ts';

/** A digest of the content, so it changes no matter which code wrote the row. */
export function versionOf(content: object): string {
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
export function requireVersion(request: Request, name: string, version: string): void {
  const header = request.headers.get('If-Match');
  if (header === null) return;
  const versions = header.split(',').map((tag) => tag.trim().replace(/^W\/|"/g, ''));
  if (versions.includes('*') || versions.includes(version)) return;
  throw new Refusal(
    'precondition_failed',
    `${name} has changed since it was read: If-Match is not its current ETag`,
  );
}

export function requireMatch(request: Request, name: string, content: object): void {
  requireVersion(request, name, versionOf(content));
}

/** The equivalent of `If-Match` for a request that changes many rows. */
export function seenInput(field: string): z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>> {
  return z
    .record(z.string(), z.string())
    .optional()
    .describe(`By id, the ${field} that was read. Any other gives 412`);
}

export function requireSeen(
  seen: Record<string, string>,
  current: { id: number; name: string; version: string }[],
): void {
  const changed = current.find(({ id, version }) => (seen[id] ?? version) !== version);
  if (changed)
    throw new Refusal(
      'precondition_failed',
      `${changed.name} has changed since it was read, so nothing was changed`,
    );
}
