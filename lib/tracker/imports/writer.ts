import type { Sql } from '../../platform/db.ts';
import { toInstant } from '../../text/timestamp.ts';
import { probesIn, recordProbes } from '../retests/probes.ts';
import { writeFindings } from './findings-writer.ts';
import { type Report, Warnings } from './report.ts';
import type { ImportResult } from './schemas.ts';
import { writeHosts } from './writing/hosts.ts';
import type { Session } from './writing/session.ts';
import { writeSubdomains } from './writing/subdomains.ts';

/** The one writer for whatever `readReport` gives. The caller holds the engagement. */
export async function writeReport(
  sql: Sql,
  pentestId: number,
  source: string,
  report: Report,
  importer: string,
): Promise<Omit<ImportResult, 'format'>> {
  const { hosts, subdomains = [] } = report;
  const nothing = { assets: 0, ports: 0, observations: 0, findings: 0 };
  const session: Session = {
    sql,
    pentestId,
    source,
    now: toInstant(new Date().toISOString()) as string,
    created: { ...nothing },
    updated: { ...nothing },
    warnings: new Warnings(),
    excluded: new Set(),
  };

  await writeHosts(session, hosts);
  await recordProbes(sql, pentestId, probesIn(report, Date.parse(session.now)));
  await writeSubdomains(session, subdomains);
  const findings = await writeFindings(sql, { pentestId, source, importer }, report.findings ?? []);
  return {
    hosts: new Set(hosts.map((host) => host.address)).size + subdomains.length,
    created: { ...session.created, findings: findings.created },
    updated: { ...session.updated, findings: findings.updated },
    warnings: [...report.warnings, ...session.warnings.list(), ...findings.warnings],
  };
}
