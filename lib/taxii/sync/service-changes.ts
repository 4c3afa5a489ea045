import type { Sql } from '../../platform/db.ts';
import type { ServiceRow } from '../v1/services.ts';
import { asRecord, parseStored } from '../v1/stored-json.ts';
import { differingKeys, type SyncChange } from './change.ts';
import type { SyncFile } from './file.ts';
import { toServiceRow } from './service-rows.ts';
import type { State } from './state.ts';

function changedKeys(held: ServiceRow, wanted: ServiceRow): string[] {
  const shared = (row: ServiceRow): Record<string, unknown> => ({
    ...asRecord(parseStored(row._properties)),
    type: row.type,
  });
  // Values are wrapped, because in our column a null differs from a missing key.
  const own = (row: ServiceRow): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(asRecord(parseStored(row.parapet_properties ?? null))).map(([key, value]) => [
        key,
        [value],
      ]),
    );
  return [
    ...new Set([...differingKeys(shared(held), shared(wanted)), ...differingKeys(own(held), own(wanted))]),
  ];
}

/** A bare delete would cascade to the service's subscriptions, its inbox messages and all their content. */
async function deleteService(sql: Sql, id: string): Promise<void> {
  await sql`select from services where id = ${id} for update`;
  await sql`update inbox_messages set service_id = null where service_id = ${id}`;
  await sql`update subscriptions set service_id = null where service_id = ${id}`;
  await sql`delete from services where id = ${id}`;
}

export function* serviceChanges(file: SyncFile, state: State): Generator<SyncChange> {
  const stored = new Map(state.services.map((row) => [row.id, row]));
  const allIds = [...state.serviceIds].sort();
  for (const entry of file.services) {
    const row = toServiceRow(entry, allIds);
    const { id, type, _properties, parapet_properties } = row;
    const held = stored.get(id);
    const keys = held && changedKeys(held, row);
    if (keys?.length === 0) continue;
    // Services are listed by date, so rising dates keep them in the file's order.
    const apply: SyncChange['apply'] = (sql) =>
      held
        ? sql`
          update services set type = ${type}, _properties = ${_properties},
            parapet_properties = ${parapet_properties}, date_updated = now()
          where id = ${id}`
        : sql`
          insert into services (id, type, _properties, parapet_properties, date_created, date_updated)
          select ${id}, ${type}, ${_properties}, ${parapet_properties},
            greatest(now(), max(date_created) + interval '1 microsecond'), now()
          from services`;
    yield { kind: 'service', name: id, action: held ? 'updated' : 'created', keys, apply };
  }
  for (const { id } of file.prune_services ? state.absent.services : []) {
    yield { kind: 'service', name: id, action: 'deleted', apply: (sql) => deleteService(sql, id) };
  }
}
