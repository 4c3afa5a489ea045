import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { integer } from '../../formats/input/fields.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

export interface ResourceTable {
  label: string;
  table: string;
  /** When the path also names this resource, the row's `<parent>_id` must agree with it. */
  parent?: string;
  /** The column that an audit entry's details keep of a deleted row. */
  namedBy?: string;
  /** For a table with soft deletes: the condition for the rows that are not deleted. */
  present?(sql: Sql): Fragment;
}

function ofLiveFinding(sql: Sql): Fragment {
  return sql`(select deleted_at is null from tracker_findings f where f.id = finding_id)`;
}

/** What belongs to an engagement. Each of these tables but the first has a `pentest_id`. */
export const engagementResources = {
  pentest: { label: 'Engagement', table: 'tracker_pentests' },
  phase: { label: 'Phase', table: 'tracker_phases', namedBy: 'name' },
  check: { label: 'Check', table: 'tracker_checks', parent: 'asset' },
  asset: { label: 'Asset', table: 'tracker_assets', namedBy: 'value' },
  alias: { label: 'Alias', table: 'tracker_aliases', namedBy: 'value', parent: 'asset' },
  observation: { label: 'Observation', table: 'tracker_observations' },
  port: { label: 'Port', table: 'tracker_ports' },
  range: { label: 'IP range', table: 'tracker_ip_ranges', namedBy: 'cidr' },
  endpoint: { label: 'API endpoint', table: 'tracker_api_endpoints', namedBy: 'path' },
  finding: {
    label: 'Finding',
    table: 'tracker_findings',
    namedBy: 'title',
    present: (sql) => sql`deleted_at is null`,
  },
  occurrence: {
    label: 'Occurrence',
    table: 'tracker_occurrences',
    parent: 'finding',
    present: (sql) => sql`state <> 'removed' and ${ofLiveFinding(sql)}`,
  },
  revision: { label: 'Revision', table: 'tracker_revisions', parent: 'finding' },
  comment: { label: 'Comment', table: 'tracker_comments', parent: 'finding' },
  proposal: { label: 'Proposal', table: 'tracker_proposals' },
  attachment: { label: 'Attachment', table: 'tracker_attachments', namedBy: 'name', parent: 'finding' },
  scan: { label: 'Scan', table: 'tracker_scans' },
  task: { label: 'Task', table: 'tracker_scan_tasks', parent: 'scan' },
  import: { label: 'Import', table: 'tracker_imports' },
  nmap: { label: 'Nmap scan', table: 'tracker_imports' },
  edge: { label: 'Edge', table: 'tracker_edges' },
  report: { label: 'Report', table: 'tracker_reports' },
  waiver: { label: 'Waiver', table: 'tracker_report_waivers' },
} as const satisfies Record<string, ResourceTable>;

/** What belongs to an organization directly. Each of these tables has an `org_id`. */
const orgResources = {
  key: { label: 'API key', table: 'tracker_api_keys', namedBy: 'name' },
  entry: { label: 'Library entry', table: 'tracker_library_entries', namedBy: 'title' },
  field: { label: 'Custom field', table: 'tracker_custom_fields', namedBy: 'name' },
  link: { label: 'Link', table: 'tracker_intel_links', namedBy: 'title' },
  template: { label: 'Report template', table: 'tracker_report_templates', namedBy: 'name' },
  invitation: { label: 'Invitation', table: 'tracker_invitations' },
  user: { label: 'Member', table: 'tracker_members' },
} as const satisfies Record<string, ResourceTable>;

export const resources = {
  ...engagementResources,
  ...orgResources,
  org: { label: 'Organization', table: 'tracker_orgs' },
} as const;

export type EngagementResource = keyof typeof engagementResources;
export type Resource = keyof typeof resources;

/** An id that a request names. The access check decides whether the caller may touch it. */
export interface Reference {
  resource: Resource;
  id: number;
}

/** The same answer whether a thing is absent or someone else's. */
export function notFound(resource: Resource, id: number | string): Refusal {
  return new Refusal('not_found', `${resources[resource].label} ${id} was not found`);
}

/** The row of a query by id. A read holds no lock, so the row may have gone since the access check. */
export function found<Row>(rows: readonly Row[], resource: Resource, id: number): Row {
  if (rows[0] === undefined) throw notFound(resource, id);
  return rows[0];
}

/** What a row is called, as `{value: ...}` or the like, where its kind has a name. */
export async function nameOf(sql: Sql, reference: Reference | undefined): Promise<object | undefined> {
  const kind: ResourceTable | undefined = reference && resources[reference.resource];
  if (!reference || !kind?.namedBy) return undefined;
  return (await sql`select ${sql(kind.namedBy)} from ${sql(kind.table)} where id = ${reference.id}`)[0];
}

const referenceReaders = new WeakMap<z.core.$ZodType, (value: never) => Reference>();

/** Marks a field of a query or body as naming a resource, which puts it through the access check. */
export function asReference<Schema extends z.ZodType>(
  schema: Schema,
  read: (value: z.output<Schema>) => Reference,
): Schema {
  referenceReaders.set(schema, read);
  return schema;
}

/** The schema for every id in a query or body. */
export function idOf(resource: Resource): z.ZodType<number, number> {
  return asReference(integer(1, Number.MAX_SAFE_INTEGER), (id) => ({ resource, id }));
}

/** Collects the claims in a parsed value by walking it beside its schema. */
export function referencesIn(schema: z.core.$ZodType | undefined, value: unknown): Reference[] {
  if (!schema || value === undefined || value === null) return [];
  // `describe` and `refine` return a copy that remembers its original.
  for (let marked: z.core.$ZodType | undefined = schema; marked; marked = marked._zod.parent) {
    const read = referenceReaders.get(marked);
    if (read) return [read(value as never)];
  }
  if (schema instanceof z.ZodObject) {
    const fields = value as Record<string, unknown>;
    return Object.entries(schema.shape).flatMap(([name, field]) => referencesIn(field, fields[name]));
  }
  if (schema instanceof z.ZodArray)
    return (value as unknown[]).flatMap((item) => referencesIn(schema.element, item));
  if (schema instanceof z.ZodPipe) return referencesIn(schema.out, value);
  return referencesIn((schema._zod.def as { innerType?: z.core.$ZodType }).innerType, value);
}
