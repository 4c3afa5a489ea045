import { within } from '../core/deadline.ts';
import type { JsonObject } from '../formats/json/object.ts';
import { formatInterval } from '../formats/text/interval.ts';
import { toUrl } from '../formats/text/url.ts';
import { authorizationOf, withoutSecrets } from './credentials.ts';
import { causeOf, meaningOf, retryAfterOf } from './failures.ts';
import { whyRefused } from './guard.ts';
import { Reply } from './reply.ts';
import { LIMITS, type Limits, type ReadOptions, type Source, UpstreamError } from './source.ts';

export const TAXII = 'application/taxii+json;version=2.1';

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;
const MAX_WAITS = 4;
const MAX_RESOURCE_BYTES = 16 * 1024 * 1024;
const MAX_ERROR_BYTES = 64 * 1024;
const MAX_ERROR_LENGTH = 300;

/** Makes a source's requests. Its credentials and client certificate go only to its own origin. */
export class Remote {
  readonly url: URL;
  readonly limits: Limits;
  readonly #source: Source;
  readonly #options: ReadOptions;
  readonly #open = new Set<AbortController>();

  constructor(source: Source, options: ReadOptions) {
    const url = toUrl(source.url);
    if (!url) throw new UpstreamError('The address is not a URL');
    if (url.username || url.password) throw new UpstreamError('The URL must not hold a name or password');
    this.url = url;
    this.limits = { ...LIMITS, ...options.limits };
    this.#source = source;
    this.#options = options;
  }

  /** Resolves with a success or a 304 only. */
  async get(url: URL, headers: Record<string, string> = {}): Promise<Reply> {
    for (let waits = 0; ; waits++) {
      const { reply, isOwn } = await this.#follow(url, headers);
      if (reply.status < 300 || reply.status === 304) return reply;
      const refusal = await this.#refusalOf(reply, isOwn);
      const secs = refusal.retryAfterSecs ?? (reply.status === 429 ? 2 ** waits : undefined);
      if (secs === undefined || secs > this.limits.waitSecs || waits === MAX_WAITS) throw refusal;
      await this.#wait(secs);
    }
  }

  /** A small TAXII resource, such as discovery, with the address that it came from. */
  async resource(url: URL): Promise<{ json: JsonObject; url: URL }> {
    const reply = await this.get(url);
    try {
      await reply.refuseWebPage();
      const json = await reply.peekJson(MAX_RESOURCE_BYTES);
      if (json) return { json, url: reply.url };
      throw new UpstreamError(`${reply.url.host} did not answer as a TAXII server does`, {
        isUnreachable: true,
      });
    } finally {
      reply.close();
    }
  }

  /** Ends the requests that are still open. */
  close(): void {
    for (const request of this.#open) request.abort();
  }

  async #follow(start: URL, headers: Record<string, string>): Promise<{ reply: Reply; isOwn: boolean }> {
    for (let [url, isOwn, hops] = [start, true, 0]; hops <= MAX_REDIRECTS; hops++) {
      const reason = whyRefused(url);
      if (reason) throw new UpstreamError(`The ${hops > 0 ? 'redirect' : 'URL'} is refused: ${reason}`);
      // A stranger that redirects back does not get to choose what the credentials are used for.
      isOwn &&= url.origin === this.url.origin;
      const reply = await this.#send(url, headers, isOwn);
      const location = reply.headers.get('Location');
      if (!REDIRECTS.includes(reply.status) || location === null) return { reply, isOwn };
      reply.close();
      const target = toUrl(location, url);
      if (!target) throw new UpstreamError(`${url.host} redirects to something that is not a URL`);
      url = Object.assign(target, { username: '', password: '' });
    }
    throw new UpstreamError(`${start.host} redirects more than ${MAX_REDIRECTS} times`);
  }

  async #send(url: URL, headers: Record<string, string>, isOwn: boolean): Promise<Reply> {
    const { fetcher, signal } = this.#options;
    const { ca_certificate, client_certificate, client_key } = this.#source;
    const authorization = isOwn && authorizationOf(this.#source);
    signal?.throwIfAborted();
    const request = new AbortController();
    const close = (): void => request.abort();
    signal?.addEventListener('abort', close);
    request.signal.addEventListener('abort', () => {
      signal?.removeEventListener('abort', close);
      this.#open.delete(request);
    });
    this.#open.add(request);
    try {
      const sent = fetcher.get({
        url,
        headers: {
          Accept: TAXII,
          'Accept-Encoding': 'gzip',
          'User-Agent': 'Parapet',
          ...headers,
          ...(authorization && { Authorization: authorization }),
        },
        certificates: { ca_certificate, ...(isOwn && { client_certificate, client_key }) },
        signal: request.signal,
        whyRefused,
      });
      const response = await within(this.limits.replySecs * 1000, sent);
      return new Reply(response, url, this.limits, (text) => this.#clean(text), close);
    } catch (error) {
      close();
      throw new UpstreamError(`Cannot reach ${url.host}: ${this.#clean(causeOf(error))}`, {
        isUnreachable: true,
      });
    }
  }

  async #refusalOf(reply: Reply, isOwn: boolean): Promise<UpstreamError> {
    const { status, headers, url } = reply;
    const json = await reply.peekJson(MAX_ERROR_BYTES).catch(() => undefined);
    reply.close();
    const hasCredentials = authorizationOf(this.#source) !== undefined;
    let detail = [json?.description, json?.error, json?.title].find(
      (text) => text && typeof text === 'string',
    );
    const isUnreachable = status > 501 && !detail;
    if (!isOwn && (status === 401 || status === 403))
      detail = `credentials go only to ${this.url.origin}, so give an address at ${url.origin} if you trust it`;
    const retryAfterSecs = status === 429 || status === 503 ? retryAfterOf(headers) : undefined;
    const wait = retryAfterSecs ? `, wait ${formatInterval(retryAfterSecs)}` : '';
    const meaning = `${url.host} ${meaningOf(status, hasCredentials && isOwn)} (HTTP ${status}${wait})`;
    return new UpstreamError(detail ? `${meaning}: ${this.#clean(String(detail))}` : meaning, {
      status,
      isUnreachable,
      retryAfterSecs,
    });
  }

  /** For text that the server or the runtime chose. */
  #clean(text: string): string {
    return withoutSecrets(text, this.#source)
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .slice(0, MAX_ERROR_LENGTH)
      .replace(/\p{Cs}/gu, '');
  }

  #wait(secs: number): Promise<void> {
    const { signal, onWait } = this.#options;
    signal?.throwIfAborted();
    onWait?.(secs);
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, secs * 1000);
      signal?.addEventListener('abort', wake);
    });
  }
}
