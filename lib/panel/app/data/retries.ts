// Gives every change an `Idempotency-Key`, so that trying again after a lost reply does nothing twice.
import { ApiError, type CallOptions, HttpClient } from '../../../client/http.ts';
import { digest, randomSecret } from '../../../core/secrets.ts';
import { FIRST_ID_HEADER, FIRST_STATUS_HEADER } from '../../../tracker/vocabularies.ts';
import { announce } from './events.ts';

const STORAGE_KEY = 'unanswered-changes';
const ARRIVED = 'Your earlier attempt was saved, although its reply was lost.';

/** An earlier attempt created the record, so this one changed nothing. */
export class AlreadyCreated extends ApiError {
  readonly id: number;

  constructor(id: number) {
    super(
      422,
      `${ARRIVED} What you have changed since is not saved. Edit that record, or send this again to add another.`,
    );
    this.id = id;
  }
}

/** For `catch` on a deletion that an earlier attempt may have carried out. */
export function unlessGone(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

interface Unanswered {
  /** A digest of the method, the address and any file. The server compares the rest. */
  request: string;
  key: string;
  isUpload: boolean;
}

let unanswered: Unanswered[] = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '[]');
/** A request that is made while another waits for its reply is no retry of it. */
const keysUnderWay = new Set<string>();

function keepOnly(isKept: (each: Unanswered) => boolean, ...added: Unanswered[]): void {
  unanswered = [...unanswered.filter(isKept), ...added];
  try {
    if (unanswered.length > 0) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(unanswered));
    else sessionStorage.removeItem(STORAGE_KEY);
  } catch {
    // The browser's storage is full. The keys still last until a reload.
  }
}

function describeRequest(method: string, target: string, { query, body }: CallOptions): string {
  const form = [...(body instanceof FormData ? body : [])].map(([name, value]) =>
    value instanceof File ? [value.name, value.size, value.lastModified] : [name, value],
  );
  return digest(JSON.stringify([method, target, query, form]));
}

/** The status of the request that first used the key, if this one was refused for that reason. */
function firstStatusOf(error: unknown): string | undefined {
  return (error instanceof ApiError && error.headers.get(FIRST_STATUS_HEADER)) || undefined;
}

export class RetrySafeClient extends HttpClient {
  override async send(method: string, target: string, options: CallOptions = {}): Promise<Response> {
    if (method === 'GET' || options.query?.dry_run || /\/(session|session\/code|bootstrap)$/.test(target))
      return super.send(method, target, options);

    const request = describeRequest(method, target, options);
    const earlier = unanswered.find((each) => each.request === request && !keysUnderWay.has(each.key));
    // This change may undo an earlier one, which must then be carried out if it is asked for again.
    // Uploads are sent in batches, and only a deletion undoes one.
    keepOnly((each) => each !== earlier && each.isUpload && method !== 'DELETE');
    const ownKey = options.headers?.['Idempotency-Key'];
    if (ownKey) return this.#sendWith(ownKey, method, target, options);

    const key = earlier?.key ?? randomSecret(32);
    const forget = (): void => keepOnly((each) => each.key !== key);
    keepOnly(() => true, { request, key, isUpload: method === 'POST' && options.body instanceof FormData });
    keysUnderWay.add(key);
    try {
      const response = await this.#sendWith(key, method, target, options);
      // The network can also fail between the headers and the end of the body.
      await response
        .clone()
        .blob()
        .then(forget, () => undefined);
      return response;
    } catch (error) {
      // The refusal of a retry says nothing about the earlier attempt.
      const isRefused = error instanceof ApiError && error.status < 500;
      if (error instanceof AlreadyCreated || firstStatusOf(error) || (isRefused && !earlier)) forget();
      if (firstStatusOf(error)) return this.#sendAsNext(method, target, options);
      throw error;
    } finally {
      keysUnderWay.delete(key);
    }
  }

  #sendWith(key: string, method: string, target: string, options: CallOptions): Promise<Response> {
    const headers: Record<string, string> = { ...options.headers, 'Idempotency-Key': key };
    return super.send(method, target, { ...options, headers }).catch((error) => {
      const firstStatus = firstStatusOf(error);
      if (firstStatus) announce('changed');
      if (firstStatus === '201' || (firstStatus && headers['If-None-Match']))
        throw new AlreadyCreated(Number(error.headers.get(FIRST_ID_HEADER)));
      throw error;
    });
  }

  /** The earlier attempt arrived and created nothing, so this different one follows it. */
  #sendAsNext(method: string, target: string, options: CallOptions): Promise<Response> {
    return this.send(method, target, options).catch((error) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
      throw new ApiError(404, `${ARRIVED} This one was refused: ${error.message}`);
    });
  }
}
