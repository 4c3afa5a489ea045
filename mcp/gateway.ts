import { ApiError } from '../lib/client/http.ts';
import type { Arguments, ReplyOf, TrackerClient, TrackerRoute } from '../lib/client/tracker.ts';
import { neighborsWithin, pathsWithin } from './graph-confinement.ts';
import type { Session } from './session.ts';

type Input<R> = Omit<Arguments<R>, 'pentest_id'>;
type Rest<R> = object extends Input<R> ? [input?: Input<R>] : [input: Input<R>];
type AnyInput = { query?: Record<string, unknown> } & Record<string, unknown>;

/** Paths that start with a record's id. Reading the record gives its engagement. */
const RECORD_PATHS = [
  { label: 'Asset', id: 'asset_id', path: '/assets/{asset_id}' },
  { label: 'Finding', id: 'finding_id', path: '/findings/{finding_id}' },
  { label: 'API endpoint', id: 'endpoint_id', path: '/api-endpoints/{endpoint_id}' },
  { label: 'Proposal', id: 'proposal_id', path: '/proposals/{proposal_id}' },
] as const;

/** These span engagements unless their query names one. */
const FILTERED = ['/search', '/findings', '/assets'];

/**
 * A tool's only way to the server. It keeps each request in the engagement that is pinned or named.
 * Only the path's first id is checked here: the server checks that the other ids are in the same engagement.
 */
export class Gateway<Allowed extends TrackerRoute> {
  readonly #session: Session;
  readonly #client: TrackerClient;
  readonly #pentestId: number | undefined;
  /** The records that this tool call has already found in the engagement. */
  readonly #inside = new Set<string>();

  constructor(session: Session, namedPentestId: number | undefined, signal: AbortSignal) {
    this.#session = session;
    this.#client = session.client(signal);
    this.#pentestId = session.pin?.id ?? namedPentestId;
  }

  async call<R extends Allowed>(route: R, ...[input]: Rest<R>): Promise<ReplyOf<R>> {
    if (this.#session.pin && route === 'GET /pentests/{pentest_id}/assets/urls/from-previous')
      return { items: [], total: 0, page: 1, page_size: 1 } as never;
    const reply = await this.#client.call<TrackerRoute>(route, await this.#confined(route, input));
    if (this.#pentestId === undefined) return reply as never;
    if (route === 'GET /graph/neighbors') return neighborsWithin(this.#pentestId, reply as never) as never;
    if (route === 'GET /graph/paths') return pathsWithin(this.#pentestId, reply as never) as never;
    return reply as never;
  }

  async download<R extends Allowed>(route: R, input: Input<R>): Promise<Uint8Array> {
    const response = await this.#client.send<TrackerRoute>(route, await this.#confined(route, input));
    return new Uint8Array(await response.arrayBuffer());
  }

  async #confined(route: TrackerRoute, given: object = {}): Promise<never> {
    const input: AnyInput = { ...given, pentest_id: this.#pentestId };
    if (this.#session.readOnly && route === 'GET /pentests/{pentest_id}/checks')
      input.query = { ...input.query, open: false };
    if (this.#pentestId !== undefined) await this.#confine(route, input);
    return input as never;
  }

  async #confine(route: TrackerRoute, input: AnyInput): Promise<void> {
    const [, path = ''] = route.split(' ');
    // These belong to no engagement.
    if (['GET /library', 'GET /me', 'GET /org/fields'].includes(route)) return;
    const record = RECORD_PATHS.find((each) => path.startsWith(each.path));
    if (record) {
      const id = input[record.id];
      const name = `${record.label} ${id}`;
      if (this.#inside.has(name)) return;
      await this.#requireInside(name, this.#client.call(`GET ${record.path}`, { [record.id]: id } as never));
      this.#inside.add(name);
    } else if (route === 'GET /pentests/{pentest_id}/diff') {
      await this.#requireOriginal(input.query?.against);
    } else if (path.startsWith('/graph/')) {
      for (const node of [input.query?.node, input.query?.from, input.query?.to]) {
        if (typeof node !== 'string') continue;
        const alone = this.#client.call('GET /graph/neighbors', { query: { node, depth: 0 } });
        await this.#requireInside(
          'The node',
          alone.then(({ nodes }) => nodes[0]),
        );
      }
    } else if (route.startsWith('GET ') && FILTERED.includes(path)) {
      input.query = { ...input.query, pentest_id: this.#pentestId };
    } else if (!path.startsWith('/pentests/{pentest_id}')) {
      throw new Error(`${route} cannot be kept to one engagement`);
    }
  }

  /** Pinned, a retest is compared with its original and with no other engagement. */
  async #requireOriginal(against: unknown): Promise<void> {
    const { pin } = this.#session;
    if (!pin || against === undefined) return;
    const { retest_of } = await this.#client.call('GET /pentests/{pentest_id}', { pentest_id: pin.id });
    if (against !== retest_of) throw new ApiError(404, `Engagement ${against} was not found`);
  }

  /** A record of another engagement gets the same 404 as a missing one, so that its existence stays hidden. */
  async #requireInside(name: string, reading: Promise<{ pentest_id: number } | undefined>): Promise<void> {
    const row = await reading.catch((error) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    if (row?.pentest_id !== this.#pentestId)
      throw new ApiError(404, `${name} was not found in engagement ${this.#pentestId}`);
  }
}
