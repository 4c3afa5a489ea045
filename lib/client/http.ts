import { toUrl } from '../formats/text/url.ts';

export type Credentials = { username: string; password: string } | { token: string };

export interface ClientOptions {
  /** The server's address, with any path that a proxy puts in front. */
  url: string;
  credentials?: Credentials;
  fetch?: (request: Request) => Promise<Response>;
}

export interface CallOptions {
  query?: Record<string, string | number | boolean | undefined>;
  json?: unknown;
  body?: BodyInit;
  headers?: Record<string, string>;
  /** The body would not fit in memory. Node keeps a copy of all of it, unless a redirect is an error. */
  isLarge?: boolean;
}

/** The server understood the request and refused it. The message is the server's. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  /** The reply's fields besides its message. */
  readonly details: Record<string, unknown>;
  readonly headers: Headers;

  constructor(
    status: number,
    message: string,
    details: Record<string, unknown> = {},
    headers: Headers = new Headers(),
  ) {
    super(message);
    this.status = status;
    this.details = details;
    this.headers = headers;
  }
}

/** Nothing answered at the address, or something other than our server did. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
}

/** A path whose inserted values each stay one segment. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  // A URL cannot escape an empty segment, `.` or `..`.
  const unusable = values.find((value) => /^\.{0,2}$/.test(String(value)));
  if (unusable !== undefined) throw new Error(`"${unusable}" cannot be used as a name`);
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function baseOf(address: string): string {
  const url = toUrl(address);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error('The server address must be a URL such as http://127.0.0.1:9000');
  if (url.username || url.password) throw new Error('The server address must not hold a name or password');
  return url.origin + url.pathname.replace(/(\/taxii2)?\/*$/, '');
}

function authorizationOf(credentials: Credentials): string {
  if ('token' in credentials) {
    const token = credentials.token.trim();
    // The error from `Headers` would show the token.
    if (!/^[!-~]+$/.test(token)) throw new Error('The token holds characters that no token has');
    return `Bearer ${token}`;
  }
  const bytes = new TextEncoder().encode(`${credentials.username}:${credentials.password}`);
  return `Basic ${btoa(String.fromCharCode(...bytes))}`;
}

/** `fetch` says only "fetch failed", and keeps the reason in nested causes. */
function reasonOf(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return reasonOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? reasonOf(error.cause) : error.message;
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return value && typeof value === 'object' ? value : undefined;
  } catch {
    return undefined;
  }
}

export class HttpClient {
  readonly url: string;
  readonly #headers: Record<string, string> = { Accept: 'application/json' };
  readonly #fetch: (request: Request) => Promise<Response>;

  constructor({ url, credentials, fetch: ownFetch }: ClientOptions) {
    this.url = baseOf(url);
    if (credentials) this.#headers.Authorization = authorizationOf(credentials);
    this.#fetch = ownFetch ?? ((request) => fetch(request));
  }

  /** Resolves with a successful response only. */
  async send(method: string, target: string, options: CallOptions = {}): Promise<Response> {
    const url = new URL(this.url + target);
    for (const [name, value] of Object.entries(options.query ?? {}))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const isJson = options.json !== undefined;
    const request = new Request(url, {
      method,
      headers: {
        ...this.#headers,
        ...(isJson && { 'Content-Type': 'application/json' }),
        ...options.headers,
      },
      body: isJson ? JSON.stringify(options.json) : options.body,
      // A streamed body, which lets its sender show progress, is refused without this.
      ...(options.body instanceof ReadableStream && { duplex: 'half' }),
      // Following a redirect would turn a POST into a GET, which then seems to succeed.
      redirect: options.isLarge ? 'error' : 'manual',
    });
    const response = await this.#connected(this.#fetch(request));
    if (!response.ok) throw await this.#failureOf(response);
    const isDownload = response.headers.get('Content-Disposition')?.startsWith('attachment');
    if (!isDownload && response.headers.get('Content-Type')?.startsWith('text/html'))
      throw this.#notParapet(response);
    return response;
  }

  /** For an answer in JSON, or with no content. */
  async call<Reply>(method: string, target: string, options?: CallOptions): Promise<Reply> {
    const response = await this.send(method, target, options);
    const reply = response.status === 204 ? {} : parseObject(await this.#connected(response.text()));
    if (!reply) throw this.#notParapet(response);
    return reply as Reply;
  }

  /** For an answer that holds its items under `key`. */
  async list<Item>(target: string, key: string, options?: CallOptions): Promise<Item[]> {
    const items = (await this.call<Record<string, unknown>>('GET', target, options))[key];
    if (!Array.isArray(items)) throw this.#notParapet({ status: 200 });
    return items;
  }

  /** For an answer that must not be parsed, or is too large to hold. */
  async *stream(target: string, options?: CallOptions): AsyncGenerator<Uint8Array> {
    yield* this.chunksOf(await this.send('GET', target, options));
  }

  async *chunksOf(response: Response): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader();
    while (reader) {
      const { done, value } = await this.#connected(reader.read());
      if (done) return;
      yield value;
    }
  }

  #connected<Result>(step: Promise<Result>): Promise<Result> {
    return step.catch((cause) => {
      throw new ConnectionError(`Cannot reach ${this.url}: ${reasonOf(cause)}`, { cause });
    });
  }

  async #failureOf(response: Response): Promise<Error> {
    const { status, headers } = response;
    const location = headers.get('Location');
    if (status < 400 && location)
      return new ConnectionError(`${this.url} redirects to ${location}; use that server's address`);
    const { error, description, title, ...details } =
      parseObject(await this.#connected(response.text())) ?? {};
    const message = [error, description, title].find((text) => typeof text === 'string');
    if (message) return new ApiError(status, message, details, headers);
    // A proxy in front of the server gives these in its own form.
    if (status === 413) return new ApiError(status, 'The request is too large for the server or its proxy');
    if (status >= 502) return new ConnectionError(`Cannot reach ${this.url}: HTTP ${status} from its proxy`);
    return this.#notParapet(response);
  }

  #notParapet({ status }: { status: number }): ConnectionError {
    return new ConnectionError(
      `${this.url} did not answer as a Parapet server does (HTTP ${status}); check the address`,
    );
  }
}
