const statusByCode = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  not_acceptable: 406,
  timed_out: 408,
  conflict: 409,
  precondition_failed: 412,
  too_large: 413,
  unsupported_media_type: 415,
  unprocessable: 422,
  throttled: 429,
  internal: 500,
  unavailable: 503,
  no_room: 507,
} as const;

export type RefusalCode = keyof typeof statusByCode;

/** An error whose message is meant for the caller. Each protocol renders it in its own form. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: RefusalCode;
  readonly headers: Record<string, string>;
  /** Further fields for an error reply in JSON. */
  readonly details: object;

  constructor(
    code: RefusalCode,
    message: string,
    headers: Record<string, string> = {},
    details: object = {},
  ) {
    super(message);
    this.code = code;
    this.headers = headers;
    this.details = details;
  }

  get status(): (typeof statusByCode)[RefusalCode] {
    return statusByCode[this.code];
  }
}

/** Quotes a caller's text for a message, cut to a readable length. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

export interface SizeLimit {
  bytes: number;
  /** The setting that raises the limit, if one does. */
  setting?: string;
}

export function tooLarge(what: string, limit: SizeLimit): Refusal {
  const source = limit.setting ? ` (${limit.setting})` : '';
  return new Refusal('too_large', `${what} is larger than the limit of ${limit.bytes} bytes${source}`);
}
