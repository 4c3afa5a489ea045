import { inBatches } from '../../../db/batches.ts';
import type { MentionedHost } from '../scanner-report.ts';
import { checkScope, ensureAssets, type StoredAsset } from './assets.ts';
import { forwardRecord } from './hosts.ts';
import { type ReportedObservation, writeObservations } from './observations.ts';
import type { ImportState } from './session.ts';

/** Checks the scope of hosts that were not contacted, and makes an asset of each that is not a third party's. */
export async function writeMentions(session: ImportState, mentioned: MentionedHost[]): Promise<void> {
  for (const batch of inBatches(mentioned)) {
    const scopes = await checkScope(session, new Map(batch.map(({ host, line }) => [host, line])));
    const own = new Set(batch.filter(({ thirdParty }) => !thirdParty).map(({ host }) => host));
    const assets = await ensureAssets(
      session,
      new Map([...scopes].filter(([host]) => own.has(host))),
      'unknown',
    );
    const records = batch.flatMap(({ host, name }): ReportedObservation | [] =>
      name
        ? { ...forwardRecord(name, host), asset_id: (assets.get(host) as StoredAsset).id, seen: session.now }
        : [],
    );
    await writeObservations(session, records);
  }
}
