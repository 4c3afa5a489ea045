import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { startSightings } from '../provenance/sightings.ts';
import type { AssetValue } from '../values/asset-value.ts';
import { rebuildFromSightings } from './rebuild.ts';

/** Moves a host's ports to its new value. A port that both have is merged. */
export async function movePorts(sql: Sql, pentestId: number, from: string, to: AssetValue): Promise<void> {
  const doubles = await sql<{ leaving: number; staying: number }[]>`
    select a.id as leaving, b.id as staying from tracker_ports a, lateral (
      select id from tracker_ports
      where pentest_id = ${pentestId} and host = ${to.value} and (port, protocol) = (a.port, a.protocol) ${plannerFence(sql)}) b
    where a.pentest_id = ${pentestId} and a.host = ${from}`;
  const [leaving, staying] = [doubles.map((pair) => pair.leaving), doubles.map((pair) => pair.staying)];
  const pairs = sql`unnest(${leaving}::bigint[], ${staying}::bigint[]) as pair (leaving, staying)`;
  await startSightings(sql, 'port', sql`id = any(${[...leaving, ...staying]}::bigint[])`);
  await sql`update tracker_sightings set subject_id = staying from ${pairs} where subject = 'port' and subject_id = leaving`;
  for (const end of ['from', 'to'])
    await sql`
      update tracker_edges e set ${sql(`${end}_id`)} = staying from ${pairs}
      where ${sql(`${end}_type`)} = 'port' and ${sql(`${end}_id`)} = leaving and not exists (
        select from tracker_edges where kind = e.kind and ${sql(`${end}_type`)} = 'port' and ${sql(`${end}_id`)} = staying)`;
  await sql`delete from tracker_ports where id = any(${leaving}::bigint[])`;
  await rebuildFromSightings(sql, 'port', staying);
  await sql`
    update tracker_ports set host = ${to.value}, address = ${to.address} where pentest_id = ${pentestId} and host = ${from}`;
}
