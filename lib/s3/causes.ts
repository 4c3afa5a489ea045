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
export class S3Refusal extends Error {
  readonly code: string | undefined;
  readonly mayPass: boolean;

  constructor(status: number, body: string) {
    const code = /<Code>(\w{1,64})<\/Code>/.exec(body)?.[1];
    const advice = code ? ADVICE[code] : status < 500 && 'check that s3.endpoint is an S3 service';
    super(`it answered ${status}${code ? ` ${code}` : ''}${advice ? `; ${advice}` : ''}`);
    this.code = code;
    this.mayPass = status >= 500 || status === 408 || status === 429 || code === 'RequestTimeout';
  }
}

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(causeOf).join('; ');
  if (!(error instanceof Error)) return String(error);
  return error.cause ? causeOf(error.cause) : error.message;
}
