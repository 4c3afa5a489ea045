import { decodeXML } from 'entities/decode';
import type { S3Credentials } from './credentials.ts';

const MESSAGE_LENGTH = 300;
/** Anything shorter would be found in ordinary words. */
const SHORTEST_HIDDEN = 6;

const ADVICE: Record<string, string> = {
  AccessDenied: 'the key must be allowed to get, put and delete objects, and to list the bucket',
  AuthorizationHeaderMalformed: 'check s3.region',
  ExpiredToken: 'renew the credentials; s3.credentials_file needs no restart for that',
  InvalidAccessKeyId: 'check s3.access_key_id, and s3.session_token if the key is temporary',
  InvalidToken: 'check s3.session_token',
  NoSuchBucket: 'create the bucket, or check s3.bucket',
  PermanentRedirect: 'check s3.endpoint and s3.region',
  RequestTimeTooSkewed: "check this machine's clock",
  SignatureDoesNotMatch: 'check s3.secret_access_key',
};
const CREDENTIAL_CODES = ['ExpiredToken', 'InvalidAccessKeyId', 'InvalidToken', 'SignatureDoesNotMatch'];
const TRANSIENT_CODES = ['RequestTimeout', 'ConditionalRequestConflict'];

/** The store's own words on one line. Some stores repeat the request in them, with its credentials. */
function messageIn(body: string, { access_key_id, secret_access_key, session_token }: S3Credentials): string {
  let message = decodeXML(/<Message>([^<]*)<\/Message>/.exec(body)?.[1] ?? '');
  for (const secret of [session_token, secret_access_key, access_key_id]) {
    if (!secret || secret.length < SHORTEST_HIDDEN) continue;
    message = message.replaceAll(secret, '[hidden]').replaceAll(encodeURIComponent(secret), '[hidden]');
  }
  // A signature, or a piece of a token.
  message = message.replace(/[A-Za-z\d+/=%]{60,}/g, '[hidden]');
  return message
    .replace(/[\s\p{C}]+/gu, ' ')
    .trim()
    .slice(0, MESSAGE_LENGTH);
}

/** An answer other than success. Only the code and message are kept of its body. */
export class S3Refusal extends Error {
  readonly status: number;
  readonly code: string;
  /** The message without our advice. */
  readonly answer: string;

  constructor(status: number, body: string, credentials: S3Credentials) {
    const code = /<Code>([\w.]{1,64})<\/Code>/.exec(body)?.[1] ?? '';
    const advice = code ? ADVICE[code] : status < 500 && 'check that s3.endpoint is an S3 service';
    const message = messageIn(body, credentials);
    const [head, words] = [
      `it answered ${status} ${code}`.trim(),
      message && ` (the store says: ${message})`,
    ];
    super(`${head}${advice ? `; ${advice}` : ''}${words}`);
    this.status = status;
    this.code = code;
    this.answer = head + words;
  }

  get isTransient(): boolean {
    const { status, code } = this;
    return (status >= 500 && status !== 501) || [408, 429].includes(status) || TRANSIENT_CODES.includes(code);
  }

  get blamesCredentials(): boolean {
    return CREDENTIAL_CODES.includes(this.code);
  }

  /** The store works and knows the key, but forbids this request or does not implement it. */
  get isDenial(): boolean {
    const blamesSettings = this.code in ADVICE && this.code !== 'AccessDenied';
    return this.status >= 400 && !this.isTransient && !blamesSettings;
  }
}

/** The refusal behind a failed request, if it is a denial. Any other error is thrown again. */
export function denialIn(error: unknown): S3Refusal {
  if (error instanceof Error && error.cause instanceof S3Refusal && error.cause.isDenial) return error.cause;
  throw error;
}
