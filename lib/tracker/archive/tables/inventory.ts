import { z } from 'zod';
import { quote, Refusal } from '../../../core/refusal.ts';
import { parseInput } from '../../../formats/input/parse.ts';
import { methodInput, parameterSchema } from '../../api-endpoints/request-parts.ts';
import { canonicalPath } from '../../files/paths.ts';
import { nodeTypes } from '../../graph/nodes.ts';
import { extentOf } from '../../marking/range-rows.ts';
import { type AssetKind, type AssetValue, isIpAddress, tryAssetValue } from '../../values/asset-value.ts';
import {
  assetKinds,
  checkStatuses,
  observationKinds,
  portStates,
  protocols,
  reachabilities,
  scopes,
} from '../../vocabularies.ts';
import { counter, file, id, instant, label, prose, size, table } from './definition.ts';

/** Release 0.1.0 took names that look like a range, such as 192.0.2-3.1-9. */
const EARLIER_NAME = /^(\*\.)?[a-z\d_][a-z\d_.-]{0,252}$/;

/** Scope is decided on a value's host and address, so they come from the value and never from the archive. */
function canonical(value: string, kind?: AssetKind): AssetValue {
  const parsed = tryAssetValue(value, kind);
  if (parsed?.value === value) return parsed;
  if (!parsed && (kind ?? 'domain') === 'domain' && EARLIER_NAME.test(value) && !isIpAddress(value))
    return { kind: 'domain', value, host: value, address: null };
  throw new Refusal('invalid', `${quote(value)} is not a canonical ${kind ?? 'host'}`);
}

const facts = {
  asset: { reachability: z.enum(reachabilities) },
  observation: {
    source: label.nullable(),
    data: z.unknown(),
    first_seen: instant,
    last_seen: instant,
  },
  port: {
    state: z.enum(portStates),
    service: prose.nullable(),
    product: prose.nullable(),
    version: prose.nullable(),
    extra_info: prose.nullable(),
    scripts: z.record(z.string(), prose),
    identified_at: instant.nullable(),
    first_seen: instant,
    last_seen: instant,
  },
};

export const assets = table({
  row: z.strictObject({
    id,
    kind: z.enum(assetKinds),
    value: label,
    ...facts.asset,
    scope: z.enum(scopes),
    scope_turn: counter.nullable(),
    notes: prose.nullable(),
    import_id: id.nullable(),
    created_at: instant,
  }),
  traces: { import_id: 'imports' },
  imported: ({ value, kind }) => ({ ...canonical(value, kind) }),
});

export const aliases = table({
  row: z.strictObject({ id, asset_id: id, value: label }),
  links: { asset_id: 'assets' },
});

export const observations = table({
  row: z.strictObject({
    id,
    asset_id: id,
    kind: z.enum(observationKinds),
    value: prose,
    ...facts.observation,
    notes: prose.nullable(),
    import_id: id.nullable(),
  }),
  links: { asset_id: 'assets' },
  traces: { import_id: 'imports' },
});

export const ports = table({
  row: z.strictObject({
    id,
    host: label.regex(/^[^/]+$/),
    port: z.int().min(0).max(65_535),
    protocol: z.enum(protocols),
    ...facts.port,
    import_id: id.nullable(),
  }),
  traces: { import_id: 'imports' },
  imported: ({ host }) => ({ address: canonical(host).address }),
});

/** Other keys are dropped. Nothing reads them, and an `id` would say which row to rebuild. */
const factSchemas = {
  asset: z.object(facts.asset).partial(),
  observation: z.object({ ...facts.observation, edited: z.literal(true) }).partial(),
  port: z.object(facts.port),
};

export const sightings = table({
  row: z.strictObject({
    id,
    subject: z.enum(['asset', 'observation', 'port']),
    subject_id: id,
    import_id: id.nullable(),
    facts: z.record(z.string(), z.unknown()),
  }),
  // Deleting a row leaves its sightings behind.
  only: `case subject
    when 'asset' then exists (select from tracker_assets where id = t.subject_id)
    when 'observation' then exists (select from tracker_observations where id = t.subject_id)
    else exists (select from tracker_ports where id = t.subject_id) end`,
  traces: { import_id: 'imports' },
  imported: (row, to) => ({
    subject_id: to.id(`${row.subject}s`, row.subject_id),
    facts: parseInput(factSchemas[row.subject], row.facts, 'field'),
  }),
});

export const ip_ranges = table({
  row: z.strictObject({
    id,
    cidr: label,
    label: label.nullable(),
    scope: z.enum(scopes),
    notes: prose.nullable(),
  }),
  imported: ({ cidr }) => ({ ...extentOf(cidr) }),
});

export const name_addresses = table({
  row: z.strictObject({ name: label, address: z.union([z.literal(''), z.ipv4(), z.ipv6()]) }),
  order: 'name, address',
});

export const checks = table({
  row: z.strictObject({
    id,
    asset_id: id,
    ref: label,
    category: label,
    title: label,
    guidance: prose,
    status: z.enum(checkStatuses),
    notes: prose.nullable(),
    updated_at: instant.nullable(),
  }),
  links: { asset_id: 'assets' },
});

export const api_endpoints = table({
  row: z.strictObject({
    id,
    asset_id: id,
    method: methodInput,
    path: label.startsWith('/'),
    base_path: label.regex(/^(\/|$)/).nullable(),
    summary: label.nullable(),
    parameters: z.array(parameterSchema),
    headers: z.record(z.string(), prose),
    request_body: prose.nullable(),
    content_type: label.nullable(),
    auth: label.nullable(),
    tested: z.boolean(),
    notes: prose.nullable(),
    source_url: label.nullable(),
    imported_as: label.nullable(),
  }),
  links: { asset_id: 'assets' },
});

export const files = table({
  row: z.strictObject({
    id,
    asset_id: id.nullable(),
    path: label.min(1),
    size,
    file: file.nullable(),
    modified_at: instant,
  }),
  file: `coalesce(
    (select array['assets', id || '-' || regexp_replace(value, '[^\\w.-]+', '_', 'g')] from tracker_assets where id = t.asset_id),
    array['engagement']) || string_to_array(path, '/')`,
  links: { asset_id: 'assets' },
  imported({ path }) {
    if (canonicalPath(path) !== path) throw new Refusal('invalid', `${quote(path)} is not a canonical path`);
    return {};
  },
});

export const edges = table({
  row: z.strictObject({
    id,
    from_type: z.enum(nodeTypes),
    from_id: id,
    to_type: z.enum(nodeTypes),
    to_id: id,
    kind: label,
    note: prose.nullable(),
    created_at: instant,
  }),
  only: 'to_pentest_id = pentest_id',
  imported: (row, to) => ({
    from_id: to.id(`${row.from_type}s`, row.from_id),
    to_id: to.id(`${row.to_type}s`, row.to_id),
  }),
});
