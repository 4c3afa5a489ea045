import type { Sql } from '../../../platform/db.ts';
import { recordProbes } from '../../coverage/probes.ts';
import { preserveExcludedAddresses } from '../../scope/kept-out.ts';
import { storeNameAddresses } from '../../scope/name-addresses.ts';
import { MAX_WARNINGS, type ScannerReport } from '../scanner-report.ts';
import type { ImportResult } from '../schemas.ts';
import { warnOfKeptOut } from './assets.ts';
import { probesIn } from './coverage.ts';
import { writeFindings } from './findings.ts';
import { asStored } from './former.ts';
import { writeHosts } from './hosts.ts';
import { writeMentions } from './mentions.ts';
import { atKnownPlaces } from './named-places.ts';
import { type Origin, openSession } from './session.ts';
import { writeSubdomains } from './subdomains.ts';

/** The one writer for whatever `readReport` gives. */
export async function writeReport(sql: Sql, origin: Origin, report: ScannerReport): Promise<ImportResult> {
  const { hosts, subdomains = [] } = report;
  const session = openSession(sql, origin);
  // A newer report replaces a subdomain's address.
  if (subdomains.length > 0) await preserveExcludedAddresses(sql, origin.pentestId);
  await writeHosts(session, hosts);
  await writeMentions(session, report.mentioned ?? []);
  await storeNameAddresses(sql, origin.pentestId, report.ties ?? []);
  await recordProbes(sql, origin, probesIn(report, Date.parse(session.now)));
  await writeSubdomains(session, subdomains);
  const findings = await asStored(session, report.findings ?? []);
  await writeFindings(session, await atKnownPlaces(session, findings));
  await warnOfKeptOut(session, report);

  const { created, updated, occurrences, warnings, notices } = session;
  const counts = {
    hosts: new Set(hosts.map((host) => host.address)).size + subdomains.length,
    ...{ created, updated, occurrences },
    warnings: [...report.warnings, ...warnings.list(), ...notices.slice(0, MAX_WARNINGS)],
  };
  // The same file again brings nothing new, so the counts of the first time stay.
  await sql`
    update tracker_imports set result = ${JSON.stringify(counts)}::text::jsonb
    where id = ${origin.importId} and traced and (result is null or file_key is null)`;
  return { format: origin.source, import_id: origin.importId, ...counts };
}
