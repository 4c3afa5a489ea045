export interface PresentedCredentials {
  username: string;
  password: string;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

function decodeBase64Text(encoded: string): string | undefined {
  let latin1: string | undefined;
  try {
    latin1 = atob(encoded);
    return /[\x80-\xff]/.test(latin1) ? utf8.decode(Uint8Array.from(latin1, (c) => c.charCodeAt(0))) : latin1;
  } catch {
    // Python's requests, and so most TAXII clients, send Latin-1.
    return latin1;
  }
}

/** Reads what follows `Basic` in an Authorization header. */
export function decodeBasic(encoded: string): PresentedCredentials | undefined {
  const [, username, password] = /^([^:]*):(.*)$/s.exec(decodeBase64Text(encoded) ?? '') ?? [];
  return username === undefined || password === undefined ? undefined : { username, password };
}
