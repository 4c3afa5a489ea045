import { AwsV4Signer } from 'aws4fetch';
import type { Settings } from '../config/settings.ts';
import { within } from '../core/deadline.ts';
import { FileStoreError } from '../platform/file-store.ts';
import { checksumHeaders } from './checksums.ts';
import { checkCredentials, type S3CredentialSource } from './credentials.ts';
import { S3Refusal } from './refusal.ts';

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 200;
const SLOWEST_UPLOAD_BYTES_PER_SECOND = 1024 * 1024;
const PLACE = ['endpoint', 'bucket'] as const;
const KEYS = ['access_key_id', 'secret_access_key'] as const;

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(causeOf).join('; ');
  if (!(error instanceof Error)) return String(error);
  return error.cause ? causeOf(error.cause) : error.message;
}

type S3Settings = Settings['s3'] & Record<(typeof PLACE)[number], string>;
type Method = 'GET' | 'PUT' | 'DELETE';
type Fields = Record<string, string>;

interface Extras {
  query?: Fields;
  headers?: Fields;
  body?: Uint8Array<ArrayBuffer>;
}

function requireComplete(settings: Settings['s3'], needsKeys: boolean): S3Settings {
  const required = needsKeys ? [...PLACE, ...KEYS] : PLACE;
  const missing = required.filter((name) => !settings[name]).map((name) => `s3.${name}`);
  if (missing.length > 0) throw new Error(`to keep files in S3, also set ${missing.join(' and ')}`);
  return settings as S3Settings;
}

function bucketUrl({ endpoint, bucket, path_style }: S3Settings): string {
  const { protocol, host, pathname } = new URL(endpoint);
  if (!path_style && /^[\d.]+(:\d+)?$|^\[/.test(host))
    throw new Error('s3.path_style must be true when s3.endpoint is an IP address');
  const path = [...pathname.split('/'), path_style ? bucket : ''].filter(Boolean);
  return `${protocol}//${[path_style ? host : `${bucket}.${host}`, ...path].join('/')}`;
}

/** Signed requests for the objects under one prefix, each with a deadline and a few attempts. */
export class Bucket {
  readonly timeoutMs: number;
  /** Empty, or ends with a slash. */
  readonly prefix: string;
  readonly #settings: S3Settings;
  readonly #credentials: S3CredentialSource | undefined;
  readonly #url: string;

  constructor(settings: Settings['s3'], credentials?: S3CredentialSource) {
    this.#settings = requireComplete(settings, !credentials);
    this.#credentials = credentials;
    this.#url = bucketUrl(this.#settings);
    this.prefix = settings.prefix?.replace(/^\/?(.*?)\/?$/, '$1/') ?? '';
    this.timeoutMs = settings.timeout_secs * 1000;
  }

  get name(): string {
    return `the S3 store at ${this.#url}/${this.prefix}`;
  }

  failure(method: Method, cause: unknown): FileStoreError {
    const action = { GET: 'read from', PUT: 'write to', DELETE: 'delete from' }[method];
    return new FileStoreError(`cannot ${action} ${this.name}: ${causeOf(cause)}`, { cause });
  }

  /** Undefined if there is no such object or version. */
  send(method: Method, path: string, extras: Extras = {}): Promise<Response | undefined> {
    return this.#attempt(method, `${this.#url}/${this.prefix}${path}`, extras);
  }

  /** The answer to a question about the whole bucket, such as a listing. */
  async ask(query: Fields): Promise<string | undefined> {
    const response = await this.#attempt('GET', this.#url, { query });
    if (!response) return undefined;
    return within(this.timeoutMs, response.text()).catch((error) => {
      throw this.failure('GET', error);
    });
  }

  async #attempt(method: Method, address: string, extras: Extras): Promise<Response | undefined> {
    const { body, query } = extras;
    const url = query ? `${address}?${new URLSearchParams(query)}` : address;
    const headers = { ...extras.headers, ...(await checksumHeaders(body)) };
    const allowedMs =
      this.timeoutMs + 1000 * Math.floor((body?.length ?? 0) / SLOWEST_UPLOAD_BYTES_PER_SECOND);
    for (let attempt = 1; ; attempt++) {
      const stopper = new AbortController();
      try {
        return await within(allowedMs, this.#request(method, url, { ...extras, headers }, stopper.signal));
      } catch (error) {
        stopper.abort();
        const refusal = error instanceof S3Refusal ? error : undefined;
        if (method !== 'PUT' && ['NoSuchKey', 'NoSuchVersion'].includes(refusal?.code ?? ''))
          return undefined;
        // Credentials may be in the middle of their renewal.
        const mayPass = !refusal || refusal.isTransient || (refusal.blamesCredentials && this.#credentials);
        if (attempt === ATTEMPTS || !mayPass) throw this.failure(method, error);
      }
      await new Promise((resolve) => setTimeout(resolve, FIRST_PAUSE_MS * attempt * (1 + Math.random())));
    }
  }

  async #request(method: Method, url: string, extras: Extras, signal: AbortSignal): Promise<Response> {
    const credentials = checkCredentials(this.#credentials ? await this.#credentials() : this.#settings);
    const { headers } = await new AwsV4Signer({
      method,
      url,
      headers: extras.headers ?? {},
      service: 's3',
      region: this.#settings.region,
      accessKeyId: credentials.access_key_id,
      secretAccessKey: credentials.secret_access_key,
      ...(credentials.session_token && { sessionToken: credentials.session_token }),
    }).sign();
    // Not signed, because runtimes and proxies rewrite it.
    headers.set('Accept-Encoding', 'identity');
    const body = extras.body ?? null;
    const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' });
    if (response.ok && method === 'GET') return response;
    const text = await response.text();
    if (!response.ok) throw new S3Refusal(response.status, text, credentials);
    return response;
  }
}
