import type { Gateway } from './gateway.ts';
import { CallError } from './tool.ts';
import { visible } from './untrusted.ts';

/** An id, a ref or an asset's value. */
type IdOrName = number | string;

type Lookup =
  'GET /findings' | 'GET /assets' | 'GET /assets/{asset_id}' | 'GET /pentests/{pentest_id}/checks';

/** The most that the server takes in one filter. */
const REFS_AT_ONCE = 100;
const NAMES_SHOWN = 10;
const NAME_LENGTH = 200;
const page_size = 500;

const isId = (name: IdOrName): boolean => typeof name === 'number' || /^\d+$/.test(name);
const keyOf = (name: IdOrName): string => String(name).trim().toLowerCase();

function quoted(names: IdOrName[]): string {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => JSON.stringify(String(name).slice(0, NAME_LENGTH)));
  return (
    visible(shown.join(', ')) + (names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '')
  );
}

/** The rows that have one of these refs, in any letter case. */
async function withRefs<Row extends { ref: string }>(
  names: IdOrName[],
  list: (ref: string) => Promise<{ items: Row[] }>,
): Promise<Row[]> {
  const keys = new Set(names.filter((name) => !isId(name)).map(keyOf));
  const refs = [...keys].filter((ref) => ref && !ref.includes(','));
  const rows: Row[] = [];
  for (let at = 0; at < refs.length; at += REFS_AT_ONCE)
    rows.push(...(await list(refs.slice(at, at + REFS_AT_ONCE).join())).items);
  return rows;
}

function unknownAmong(names: IdOrName[], rows: { ref: string }[]): IdOrName[] {
  const known = new Set(rows.map(({ ref }) => keyOf(ref)));
  return [...new Set(names)].filter((name) => !isId(name) && !known.has(keyOf(name)));
}

function onlyId(name: IdOrName, rows: { id: number; pentest_id: number }[]): number | undefined {
  if (rows.length <= 1) return rows[0]?.id;
  const engagements = rows.slice(0, NAMES_SHOWN).map(({ pentest_id }) => pentest_id);
  throw new CallError(
    `${quoted([name])} is ambiguous: it is in engagements ${engagements.join(', ')}. Give pentest_id, or the id.`,
  );
}

/** Turns refs and asset values into ids. It asks through the gateway, so it finds only those of the engagement. */
export class Refs {
  readonly #api: Gateway<Lookup>;

  constructor(api: Gateway<Lookup>) {
    this.#api = api;
  }

  /** Looks all the names up at once, and gives the function from a name to its id. */
  async findings(names: IdOrName[]): Promise<(name: IdOrName) => number> {
    const rows = await this.#findingsByRef(names);
    const unknown = unknownAmong(names, rows);
    if (unknown.length > 0) {
      const [gone] = await this.#findingsByRef(unknown, true);
      const reason = gone?.merged_into ? `merged into finding ${gone.merged_into}` : 'deleted';
      const advice = gone ? `${visible(gone.ref)} was ${reason}` : 'Take refs from list_findings';
      throw new CallError(`Finding ${quoted(unknown)} was not found. ${advice}.`);
    }
    return (name) => {
      const same = rows.filter(({ ref }) => keyOf(ref) === keyOf(name));
      return onlyId(name, same) ?? Number(name);
    };
  }

  async finding(name: IdOrName): Promise<number> {
    return (await this.findings([name]))(name);
  }

  async asset(name: IdOrName): Promise<number> {
    const id = isId(name) ? Number(name) : await this.#assetByValue(String(name));
    if (id === undefined)
      throw new CallError(`Asset ${quoted([name])} was not found. Take its value or id from list_assets.`);
    return id;
  }

  /** A tool's arguments, with an id as their `asset_id`. */
  async withAsset<Input extends { asset_id?: IdOrName }>(
    input: Input,
  ): Promise<Omit<Input, 'asset_id'> & { asset_id: number | Extract<Input['asset_id'], undefined> }> {
    const { asset_id } = input;
    return { ...input, asset_id: asset_id === undefined ? undefined : await this.asset(asset_id) } as never;
  }

  async checks(names: IdOrName[], asset: IdOrName | undefined): Promise<{ asset_id: number; ids: number[] }> {
    const asset_id = asset === undefined ? await this.#onlyAssetWith(names) : await this.asset(asset);
    const rows = await this.#checksByRef(names, asset_id);
    const unknown = unknownAmong(names, rows);
    if (unknown.length > 0)
      throw new CallError(`Check ${quoted(unknown)} was not found on asset ${asset_id}. See list_checks.`);
    const ids = new Map(rows.map(({ ref, id }) => [keyOf(ref), id]));
    return { asset_id, ids: names.map((name) => ids.get(keyOf(name)) ?? Number(name)) };
  }

  /** A node of the graph, as `type:id`. */
  async node(name: string): Promise<string> {
    const [, type, rest = ''] = /^(finding|asset):(.+)$/i.exec(name.trim()) ?? [];
    if (type?.toLowerCase() === 'finding') return `finding:${await this.finding(rest)}`;
    if (type) return `asset:${await this.asset(rest)}`;
    if (/^[a-z_]+:\d+$/i.test(name.trim())) return name;
    const finding = onlyId(name, await this.#findingsByRef([name]));
    if (finding) return `finding:${finding}`;
    const asset = await this.#assetByValue(name);
    if (asset) return `asset:${asset}`;
    throw new CallError(
      `Node ${quoted([name])} was not found. Give type:id, a finding's ref or an asset's value.`,
    );
  }

  #findingsByRef(
    names: IdOrName[],
    deleted?: true,
  ): Promise<{ id: number; pentest_id: number; ref: string; merged_into: number | null }[]> {
    return withRefs(names, (ref) => this.#api.call('GET /findings', { query: { ref, deleted, page_size } }));
  }

  async #assetByValue(value: string): Promise<number | undefined> {
    if (!value.trim()) return undefined;
    return onlyId(value, (await this.#api.call('GET /assets', { query: { value } })).items);
  }

  #checksByRef(
    names: IdOrName[],
    asset_id?: number,
  ): Promise<{ id: number; asset_id: number; ref: string }[]> {
    return withRefs(names, (ref) =>
      this.#api.call('GET /pentests/{pentest_id}/checks', { query: { ref, asset_id, page_size } }),
    );
  }

  /** Every asset of a kind has the same refs, even one whose checklist nobody has opened. */
  async #onlyAssetWith(names: IdOrName[]): Promise<number> {
    const [check] = await this.#checksByRef(names);
    if (!check) throw new CallError(`Give asset_id: the asset of check ${quoted(names)} was not found.`);
    const { kind } = await this.#api.call('GET /assets/{asset_id}', { asset_id: check.asset_id });
    const { total } = await this.#api.call('GET /assets', { query: { kind, page_size: 1 } });
    if (total > 1)
      throw new CallError(`${quoted([check.ref])} is ambiguous: ${total} assets have it. Give asset_id.`);
    return check.asset_id;
  }
}
