import { quote, Refusal } from '../../core/refusal.ts';
import { createYielder } from '../../core/time-slices.ts';
import type { Sql } from '../../platform/db.ts';
import { findAssets, type KnownAsset } from '../hosts/locate.ts';
import type { Scope } from '../scope/decision.ts';
import { decideScope } from '../scope/load.ts';
import { MAX_LIST_VALUES } from '../scope/reading/limits.ts';
import { readRanges } from '../scope/reading/ranges.ts';
import { isRangeValue, readAssetValue } from '../scope/reading/value.ts';
import { type AssetKind, type AssetValue, possibleValues, tryAssetValue } from '../values/asset-value.ts';

interface TypedValue {
  text: string;
  /** Starts a message about it, such as `values[2] `. */
  place: string;
  label?: string | undefined;
}

/** The assets and ranges that a request's values stand for, without duplicates. */
export interface Wanted {
  assets: (AssetValue & { label?: string | undefined })[];
  ranges: { cidr: string; label?: string | undefined }[];
  warnings: string[];
}

function valueToMark(text: string, kind: AssetKind | undefined, known: KnownAsset | undefined): AssetValue {
  if (!known) return readAssetValue(text, kind);
  // Marking through an alias would wrongly put its asset in scope, or leave the alias itself unprotected.
  if (!possibleValues(text, kind).includes(known.value)) {
    throw new Refusal(
      'conflict',
      `${quote(text)} is an alias of ${quote(known.value)}, and an alias has no scope; mark that asset, or detach the alias first`,
    );
  }
  return known;
}

/** Excluding "DB.example.com" must not exclude only an app of that name and leave the host in scope. */
async function requireNoHostMeant(
  sql: Sql,
  pentestId: number,
  known: (KnownAsset | undefined)[],
): Promise<void> {
  const lookalikes = known.flatMap((app) => {
    const other = app?.kind === 'mobile' ? tryAssetValue(app.value) : undefined;
    return app && other && other.value !== app.value ? [{ app, other }] : [];
  });
  const hosts = lookalikes.map(({ other }) => other);
  const decisions = await decideScope(sql, pentestId, hosts);
  const unclear = lookalikes[decisions.indexOf('in_scope')];
  if (!unclear) return;
  throw new Refusal(
    'conflict',
    `${quote(unclear.app.value)} is a mobile app, and also spells ${quote(unclear.other.value)}, which is in scope; send kind to say which to exclude`,
  );
}

/** Reads names, addresses and URLs as assets, and ranges as ranges. One wrong value refuses them all. */
export async function readWanted(
  sql: Sql,
  pentestId: number,
  typed: TypedValue[],
  scope: Scope,
  kind?: AssetKind,
): Promise<Wanted> {
  const texts = typed.map(({ text }) => text);
  const known = await findAssets(sql, pentestId, texts, kind);
  if (!kind && scope === 'out_of_scope') await requireNoHostMeant(sql, pentestId, known);
  const assets = new Map<string, Wanted['assets'][number]>();
  const ranges = new Map<string, Wanted['ranges'][number]>();
  const warnings = new Set<string>();
  const pause = createYielder();
  let count = 0;
  for (const [index, { text, place, label }] of typed.entries()) {
    await pause();
    try {
      if (isRangeValue(text, kind)) {
        const { cidrs, warning } = readRanges(text);
        for (const cidr of cidrs) ranges.set(cidr, { cidr, label: ranges.get(cidr)?.label ?? label });
        if (warning) warnings.add(warning);
        count += cidrs.length - 1;
      } else {
        const value = valueToMark(text, kind, known[index]);
        assets.set(value.value, { ...value, label: assets.get(value.value)?.label ?? label });
      }
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(error.code, `${place}${error.message}`) : error;
    }
    if (++count > MAX_LIST_VALUES)
      throw new Refusal(
        'invalid',
        `These stand for more than ${MAX_LIST_VALUES} values and ranges; send them in parts`,
      );
  }
  return { assets: [...assets.values()], ranges: [...ranges.values()], warnings: [...warnings] };
}
