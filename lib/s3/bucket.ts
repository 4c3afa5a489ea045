import { bytesToHex } from '@noble/hashes/utils.js';
import { AwsV4Signer } from 'aws4fetch';
import type { Settings } from '../config/settings.ts';
import { within } from '../core/deadline.ts';
import { FileStoreError } from '../platform/file-store.ts';

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 200;
const SLOWEST_UPLOAD_BYTES_PER_SECOND = 1024 * 1024;
const REQUIRED = ['endpoint', 'bucket', 'access_key_id', 'secret_access_key'] as const;

const ADVICE: Record<string, string> = {
  AccessDenied: 'the key must be allowed to get, put and delete objects, and to list the bucket',
  AuthorizationHeaderMalformed: 'check s3.region',
  InvalidAccessKeyId: 'check s3.access_key_id',
  NoSuchBucket: 'create the bucket, or check s3.bucket',
  PermanentRedirect: 'check s3.endpoint and s3.region',
  RequestTimeTooSkewed: "check this machine's clock",
  SignatureDoesNotMatch: 'check s3.secret_access_key',
};

/** An answer other than success. Only the code is kept of its body, which may repeat the request. */
class S3Refusal extends Error {
  readonly code: string | undefined;
  readonly isTransient: boolean;

  constructor(status: number, body: string) {
    const code = /<Code>(\w{1,64})<\/Code>/.exec(body)?.[1];
    const advice = code ? ADVICE[code] : status < 500 && 'check that s3.endpoint is an S3 service';
    super(`it answered ${status}${code ? ` ${code}` : ''}${advice ? `; ${advice}` : ''}`);
    this.code = code;
    this.isTransient = status >= 500 || status === 408 || status === 429 || code === 'RequestTimeout';
  }
}

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(causeOf).join('; ');
  if (!(error instanceof Error)) return String(error);
  return error.cause ? causeOf(error.cause) : error.message;
}

type S3Settings = Settings['s3'] & Record<(typeof REQUIRED)[number], string>;
type Method = 'GET' | 'PUT' | 'DELETE';
type Bytes = Uint8Array<ArrayBuffer>;

function requireComplete(settings: Settings['s3']): S3Settings {
  const missing = REQUIRED.filter((name) => !settings[name]).map((name) => `s3.${name}`);
  if (missing.length > 0) throw new Error(`to keep files in S3, also set ${missing.join(' and ')}`);
  return settings as S3Settings;
}

function folderUrl({ endpoint, bucket, prefix, path_style }: S3Settings): string {
  const { protocol, host, pathname } = new URL(endpoint);
  const path = [pathname, path_style ? bucket : '', prefix ?? ''].join('/').split('/').filter(Boolean);
  const url = `${protocol}//${[path_style ? host : `${bucket}.${host}`, ...path].join('/')}/`;
  if (!path_style && /^[\d.]+(:\d+)?$|^\[/.test(host))
    throw new Error('s3.path_style must be true when s3.endpoint is an IP address');
  return url;
}

/** Signed requests for the objects under one prefix, each with a deadline and a few attempts. */
export class Bucket {
  readonly timeoutMs: number;
  readonly #settings: S3Settings;
  readonly #url: string;

  constructor(settings: Settings['s3']) {
    this.#settings = requireComplete(settings);
    this.#url = folderUrl(this.#settings);
    this.timeoutMs = settings.timeout_secs * 1000;
  }

  failure(method: Method, error: unknown): FileStoreError {
    const action = { GET: 'read from', PUT: 'write to', DELETE: 'delete from' }[method];
    return new FileStoreError(`cannot ${action} the S3 store at ${this.#url}: ${causeOf(error)}`);
  }

  /** Undefined if there is no such object. */
  async send(method: Method, path: string, body?: Bytes): Promise<Response | undefined> {
    // Signed with the request, so the store refuses content that was damaged on the way.
    const hash = bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-256', body ?? new Uint8Array())));
    const allowedMs =
      this.timeoutMs + 1000 * Math.floor((body?.length ?? 0) / SLOWEST_UPLOAD_BYTES_PER_SECOND);
    for (let attempt = 1; ; attempt++) {
      const stopper = new AbortController();
      try {
        return await within(allowedMs, this.#request(method, path, hash, body, stopper.signal));
      } catch (error) {
        stopper.abort();
        const refusal = error instanceof S3Refusal ? error : undefined;
        if (refusal?.code === 'NoSuchKey' && method !== 'PUT') return undefined;
        if (attempt === ATTEMPTS || refusal?.isTransient === false) throw this.failure(method, error);
      }
      await new Promise((resolve) => setTimeout(resolve, FIRST_PAUSE_MS * attempt * (1 + Math.random())));
    }
  }

  async #request(
    method: Method,
    path: string,
    hash: string,
    body: Bytes | undefined,
    signal: AbortSignal,
  ): Promise<Response> {
    const url = this.#url + path;
    const { headers } = await new AwsV4Signer({
      method,
      url,
      headers: { 'X-Amz-Content-Sha256': hash },
      service: 's3',
      region: this.#settings.region,
      accessKeyId: this.#settings.access_key_id,
      secretAccessKey: this.#settings.secret_access_key,
    }).sign();
    // Not signed, because runtimes and proxies rewrite it.
    headers.set('Accept-Encoding', 'identity');
    const response = await fetch(url, { method, headers, body: body ?? null, signal, redirect: 'manual' });
    if (response.ok && method === 'GET') return response;
    const text = await response.text();
    if (!response.ok) throw new S3Refusal(response.status, text);
    return response;
  }
}
