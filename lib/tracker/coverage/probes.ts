import { createYielder } from '../../core/time-slices.ts';
import type { Sql } from '../../platform/db.ts';
import type { ImportIds } from '../provenance/sightings.ts';
import { addressNumber, type Interval, looksLikeRange, parseRange } from '../values/addresses.ts';
import { isIpAddress } from '../values/asset-value.ts';
import type { Protocol } from '../vocabularies.ts';

/** An address, range or name, and when it was probed in milliseconds since 1970. */
export type ProbedTarget = [target: string, at: number];

/** A protocol whose ports were probed, or the result of host discovery. */
type ProbeKind = Protocol | 'answered' | 'silent';

export interface Probe {
  kind: ProbeKind;
  /** Such as `22,80-90`. Empty unless `kind` is a protocol. */
  ports: string;
  targets: ProbedTarget[];
}

export async function recordProbes(
  sql: Sql,
  { pentestId, importId }: ImportIds,
  probes: Probe[],
): Promise<void> {
  const rows = probes
    .filter(({ targets }) => targets.length > 0)
    .map((probe) => ({ ...probe, targets: JSON.stringify(probe.targets) }));
  if (rows.length === 0) return;
  await sql`
    insert into tracker_probes (pentest_id, import_id, kind, ports, targets)
    select ${pentestId}, ${importId}, kind, ports, targets
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as n (kind text, ports text, targets text)
    on conflict do nothing`;
}

/** Caps a reported time at now, so that a scanner with a fast clock cannot outrank later reports. */
export function statedOrNow(stated: string | undefined, now: number): number {
  return Math.min(Date.parse(stated ?? '') || now, now);
}

interface Sweep {
  kind: ProbeKind;
  covers(port: number): boolean;
}
type Probing = { sweep: Sweep; at: number };

function sweepOf(kind: ProbeKind, ports: string): Sweep {
  const spans = ports.split(',').map((span) => span.split('-').map(Number));
  const known = new Map<number, boolean>();
  return {
    kind,
    covers(port) {
      if (!known.has(port))
        known.set(
          port,
          spans.some(([first = 0, last = first]) => first <= port && port <= last),
        );
      return known.get(port) as boolean;
    },
  };
}

/** Everything that one engagement's scans and imports have tried. */
export class ProbeHistory {
  // Each host's probings are a chain through three lists, which takes less memory than an object for each.
  readonly #lastPlaces = new Map<string, number>();
  readonly #earlierPlaces: (number | undefined)[] = [];
  readonly #sweeps: Sweep[] = [];
  readonly #times: number[] = [];
  readonly #ranges: (Probing & Interval)[] = [];
  #latest: { host: string; probings: Probing[] } | undefined;

  static async load(sql: Sql, pentestId: number): Promise<ProbeHistory> {
    const rows = await sql<{ kind: ProbeKind; ports: string; targets: string }[]>`
      select kind, ports, targets from tracker_probes where pentest_id = ${pentestId}`;
    const history = new ProbeHistory();
    const pause = createYielder();
    for (const { kind, ports, targets } of rows) {
      await pause();
      const sweep = sweepOf(kind, ports);
      for (const [target, at] of JSON.parse(targets) as ProbedTarget[]) history.#add(target, { sweep, at });
    }
    return history;
  }

  /** When it last happened, or -Infinity. Asking about one host many times in a row is cheap. */
  lastAt(host: string, kind: ProbeKind, port?: number): number {
    if (this.#latest?.host !== host) this.#latest = { host, probings: this.#probingsOf(host) };
    let latest = -Infinity;
    for (const { sweep, at } of this.#latest.probings)
      if (at > latest && sweep.kind === kind && (port === undefined || sweep.covers(port))) latest = at;
    return latest;
  }

  #add(target: string, probing: Probing): void {
    if (looksLikeRange(target)) this.#ranges.push({ ...probing, ...parseRange(target) });
    else {
      this.#earlierPlaces.push(this.#lastPlaces.get(target));
      this.#lastPlaces.set(target, this.#sweeps.length);
      this.#sweeps.push(probing.sweep);
      this.#times.push(probing.at);
    }
  }

  #probingsOf(host: string): Probing[] {
    const own: Probing[] = [];
    for (let place = this.#lastPlaces.get(host); place !== undefined; place = this.#earlierPlaces[place])
      own.push({ sweep: this.#sweeps[place] as Sweep, at: this.#times[place] as number });
    if (this.#ranges.length === 0 || !isIpAddress(host)) return own;
    const number = addressNumber(host);
    return [...own, ...this.#ranges.filter(({ first, last }) => first <= number && number <= last)];
  }
}
