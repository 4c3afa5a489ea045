import { COSTLY_ROWS_PER_BATCH, collectBatches, inBatches, selectColumn } from '../../db/batches.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { ProbeHistory } from '../coverage/probes.ts';
import { comparePorts } from './diff/ports.ts';
import { writeProof } from './proof.ts';

/** The proof for each port that has closed since the original, by `host 443 tcp`. */
async function proofsFor(
  sql: Sql,
  pentestId: number,
  originalId: number,
  hosts: string[],
): Promise<Map<string, string>> {
  const histories = {
    before: await ProbeHistory.load(sql, originalId),
    after: await ProbeHistory.load(sql, pentestId),
  };
  const proofs = new Map<string, string>();
  await comparePorts(
    sql,
    { pentestId, againstId: originalId, hosts },
    histories,
    ({ change, host, port, protocol, after }, at) => {
      if (change !== 'gone') return;
      const state = after?.state === 'closed' || after?.state === 'filtered' ? after.state : 'gone';
      const day = new Date(at).toISOString().slice(0, 10);
      proofs.set(
        `${host} ${port} ${protocol}`,
        writeProof({ day, port: `${port}/${protocol}`, host, state }),
      );
    },
  );
  return proofs;
}

/**
 * Gives each place of a retest the proof that its port has closed, or takes that away. A confirmed place with
 * a proof waits for a person to mark it fixed. Call it when the retest's or its original's scans have changed.
 */
export async function proveClosedPorts(sql: Sql, pentestId: number): Promise<void> {
  const [original] = await sql<{ id: number }[]>`
    select retest_of as id from tracker_pentests where id = ${pentestId} and retest_of is not null`;
  if (!original) return;
  const ids = await selectColumn(
    sql,
    sql`
    select o.id from tracker_findings f,
      lateral (select id from tracker_occurrences where finding_id = f.id and state in ('confirmed', 'fixed') ${plannerFence(sql)}) o
    where f.pentest_id = ${pentestId} and f.retest_result is not null`,
  );
  const asset = sql`(select affected_asset from tracker_findings where id = finding_id)`;
  const carried = await collectBatches(
    ids,
    (batch) => sql<{ id: number; host: string | null; proof: string | null }[]>`
    select id, proof, coalesce(host, tracker_place_host(${asset})) as host
    from tracker_occurrences where id = any(${batch}::bigint[])`,
  );
  const hosts = [...new Set(carried.flatMap(({ host }) => host ?? []))];
  if (hosts.length === 0) return;
  const proofs = await proofsFor(sql, pentestId, original.id, hosts);
  // Reading the port out of a place is slow, so only those that can have or lose a proof are read.
  const changedHosts = new Set([...proofs.keys()].map((port) => port.split(' ')[0]));
  const candidates = carried.filter(
    ({ host, proof }) => proof !== null || changedHosts.has(host ?? undefined),
  );
  for (const batch of inBatches(
    candidates.map(({ id }) => id),
    COSTLY_ROWS_PER_BATCH,
  )) {
    const places = await sql<{ id: number; port: string; proof: string | null }[]>`
      select id, proof, (select port from tracker_finding_places(place, '', '{}'))
      from (select id, proof, coalesce(location, ${asset}) as place from tracker_occurrences where id = any(${batch}::bigint[])) carried`;
    const changed = places
      .filter(({ port, proof }) => proof !== (proofs.get(port) ?? null))
      .map(({ id, port }) => ({ id, proof: proofs.get(port) }));
    await sql`
      update tracker_occurrences o set proof = n.proof, proof_declined = proof_declined and n.proof is not null
      from json_to_recordset(${JSON.stringify(changed)}::text::json) as n (id bigint, proof text) where o.id = n.id`;
  }
}
