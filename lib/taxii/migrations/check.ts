import type { Sql } from '../../platform/db.ts';
import { accountChecks } from './check-accounts.ts';
import { markingChecks } from './check-markings.ts';
import { taxii1Checks } from './check-taxii1.ts';
import { taxii2Checks } from './check-taxii2.ts';
import { presentColumns } from './opentaxii-tables.ts';

/** What would behave differently than in OpenTAXII with this database. Read-only; needs no migration. */
export async function findDifferences(sql: Sql): Promise<string[]> {
  const tables = await presentColumns(sql);
  const lines = await accountChecks(sql, tables);
  if (tables.has('services')) lines.push(...(await taxii1Checks(sql)));
  if (tables.has('opentaxii_stixobject'))
    lines.push(...(await taxii2Checks(sql)), ...(await markingChecks(sql, tables)));
  return lines;
}
