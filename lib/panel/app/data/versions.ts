import { ApiError } from '../../../client/http.ts';

/** A record with the ETag that came in the same reply. */
export interface Version<Data> {
  data: Data;
  etag: string;
}

type IfMatch = { 'If-Match': string };

export interface Versioned<Data, Body> {
  read(): Promise<Version<Data>>;
  write(body: Body, headers: IfMatch): Promise<unknown>;
}

const MAX_ATTEMPTS = 4;

export async function readVersion<Data>(pending: Promise<Response>): Promise<Version<Data>> {
  const response = await pending;
  return { data: await response.json(), etag: response.headers.get('ETag') ?? '*' };
}

/** Undefined when the server answers 412, because someone has changed the record. */
export function unlessChanged<Reply>(pending: Promise<Reply>): Promise<Reply | undefined> {
  return pending.catch((error) => {
    if (error instanceof ApiError && error.status === 412) return undefined;
    throw error;
  });
}

/** False when someone has changed the record since that version. */
export async function writeIfCurrent(
  { etag }: Version<unknown>,
  write: (headers: IfMatch) => Promise<unknown>,
): Promise<boolean> {
  return (await unlessChanged(write({ 'If-Match': etag }).then(() => true))) ?? false;
}

/**
 * Saves over the version on screen, or over a later one that left the edited part alone.
 * `bodyFor` gives undefined for a version that did not. Then nothing is saved, and this gives false.
 */
export async function saveOver<Data, Body>(
  { read, write }: Versioned<Data, Body>,
  shown: Version<Data>,
  bodyFor: (stored: Data) => Body | undefined,
): Promise<boolean> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const version = attempt === 0 ? shown : await read();
    const body = bodyFor(version.data);
    if (body === undefined) return false;
    if (await writeIfCurrent(version, (headers) => write(body, headers))) return true;
  }
  throw new Error('Others keep changing this, so it was not saved. Try again.');
}
