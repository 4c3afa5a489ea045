import { subject } from './schemas.ts';

const MAX_NAME_LENGTH = 80;

/** Someone whom the provider vouches for. Only `issuer` and `subject` say who they are. */
export interface Person {
  issuer: string;
  subject: string;
  /** Shown to them, so that they can tell which of their accounts it is. */
  label: string | null;
  /** The username that they get if they choose none. */
  suggestedName: string;
}

/** Often typed by the person themselves, so it is cut and loses what could hide or reorder text. */
function nameIn(claim: unknown): string {
  if (typeof claim !== 'string') return '';
  return [...claim.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '').trim()].slice(0, MAX_NAME_LENGTH).join('').trim();
}

export function personIn(issuer: string, claims: Record<string, unknown>): Person {
  const parsed = subject.safeParse(claims.sub);
  if (!parsed.success) throw new Error("the ID token's subject is not 1 to 255 printable characters");
  const [handle, email, name] = [claims.preferred_username, claims.email, claims.name].map(nameIn);
  const suggested = (handle || email || name || '')
    .replace(/@.*/, '')
    .match(/[\p{L}\p{M}\p{N}._-]+/gu)
    ?.join('.');
  return {
    issuer,
    subject: parsed.data,
    label: email || handle || name || null,
    suggestedName: suggested && suggested.length <= MAX_NAME_LENGTH ? suggested : 'user',
  };
}
