import type { Sql } from '../../platform/db.ts';
import { longDate } from '../reports/wording.ts';
import { comparePorts } from './diff/ports.ts';
import { ProbeHistory } from './probes.ts';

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
      const state = after?.state === 'closed' || after?.state === 'filtered' ? after.state : 'no longer open';
      proofs.set(
        `${host} ${port} ${protocol}`,
        `A scan on ${longDate(new Date(at))} found port ${port}/${protocol} of ${host} ${state}.`,
      );
    },
  );
  return proofs;
}

/**
 * Gives each place of a retest the proof that its port has closed, or takes that away. A confirmed place with
 * a proof waits for a person to call it fixed. Call it when the retest's or its original's scans have changed.
 */
export async function proveClosedPorts(sql: Sql, pentestId: number): Promise<void> {
  const [original] = await sql<{ id: number }[]>`
    select retest_of as id from tracker_pentests where id = ${pentestId} and retest_of is not null`;
  if (!original) return;
  const places = await sql<{ id: number; host: string; port: string; proof: string | null }[]>`
    select o.id, p.host, p.port, o.proof from tracker_findings f,
      lateral (select * from tracker_occurrences where finding_id = f.id and state in ('confirmed', 'fixed') offset 0) o,
      tracker_finding_places(coalesce(o.location, f.affected_asset), '', '{}') p
    where f.pentest_id = ${pentestId} and f.retest_result is not null and p.port is not null`;
  if (places.length === 0) return;
  const proofs = await proofsFor(sql, pentestId, original.id, [...new Set(places.map(({ host }) => host))]);
  const changed = places
    .filter(({ port, proof }) => proof !== (proofs.get(port) ?? null))
    .map(({ id, port }) => ({ id, proof: proofs.get(port) }));
  await sql`
    update tracker_occurrences o set proof = n.proof, proof_declined = proof_declined and n.proof is not null
    from json_to_recordset(${JSON.stringify(changed)}::text::json) as n (id bigint, proof text) where o.id = n.id`;
}
