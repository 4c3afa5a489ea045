import type { Settings } from '../../config/settings.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Stage } from '../coverage/schemas.ts';
import { loadCoverage } from '../coverage/store.ts';
import type { Pentest } from '../operations/pentest.ts';
import { loadKeptOut } from '../scope/kept-out.ts';
import { loadScope } from '../scope/load.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressText, rangeText } from '../values/addresses.ts';
import { checkLaunch, MAX_SCAN_ADDRESSES, MAX_TARGETS } from './guard/launch.ts';
import type { ScanChoice } from './guard/rules.ts';
import { MAX_TARGET_ADDRESSES } from './guard/target.ts';
import type { LaunchInput } from './schemas.ts';
import { tools } from './tools/index.ts';

/** As much as one scan can hold of what is in scope and not yet covered at this stage, lowest first. */
async function uncoveredTargets(
  sql: Sql,
  pentestId: number,
  stage: Stage,
  within?: AddressSet,
): Promise<string[]> {
  const [{ inScope }, covered] = await Promise.all([loadScope(sql, pentestId), loadCoverage(sql, pentestId)]);
  const open = inScope.subtract((await loadKeptOut(sql, pentestId)).addresses);
  const { intervals } = (within ? open.intersect(within) : open).subtract(covered[stage]);
  const targets: string[] = [];
  let room = MAX_SCAN_ADDRESSES;
  for (const span of intervals) {
    for (let { first } = span; first <= span.last && room > 0n && targets.length < MAX_TARGETS; ) {
      const size = [span.last - first + 1n, MAX_TARGET_ADDRESSES, room].reduce((a, b) => (b < a ? b : a));
      targets.push(size === 1n ? addressText(first) : rangeText({ first, last: first + size - 1n }));
      first += size;
      room -= size;
    }
  }
  return targets;
}

/** A launch that the guard has approved. */
type ApprovedLaunch = ScanChoice & { targets: string[] };

async function namedTargets(sql: Sql, { targets, range_id }: LaunchInput): Promise<string[]> {
  const ranges = range_id
    ? await sql<{ cidr: string }[]>`select cidr from tracker_ip_ranges where id = ${range_id}`
    : [];
  return [...(targets ?? []), ...ranges.map(({ cidr }) => cidr)];
}

async function stillUncovered(
  sql: Sql,
  pentestId: number,
  { tool, profile }: LaunchInput,
  named: string[],
): Promise<string[]> {
  const name = profile?.trim().toLowerCase() ?? tools[tool].defaultProfile;
  const stage = tools[tool].profiles[name]?.stage;
  if (!stage) throw new Refusal('invalid', `uncovered: ${tool} has no profile ${quote(name)} with a stage`);
  const within = named.length > 0 ? AddressSet.parse(named) : undefined;
  const targets = await uncoveredTargets(sql, pentestId, stage, within);
  if (targets.length === 0)
    throw new Refusal('invalid', `No in-scope address is left uncovered at the ${stage} stage`);
  return targets;
}

/** Works out the real targets, and refuses unless each may be scanned. */
export async function resolveLaunch(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  input: LaunchInput,
): Promise<ApprovedLaunch> {
  const named = await namedTargets(sql, input);
  // An empty list is more likely a script's mistake than a wish to scan everything.
  if (named.length === 0 && (input.targets || !input.uncovered))
    throw new Refusal('invalid', 'Nothing to scan: give targets, range_id or uncovered');
  const asked = {
    tool: input.tool,
    options: input.options ?? {},
    targets: input.uncovered ? await stillUncovered(sql, pentest.id, input, named) : named,
    ...(input.profile && { profile: input.profile }),
  };
  return { ...asked, ...(await checkLaunch(sql, settings, pentest, asked)) };
}

/** Returns the new scan's id. */
export async function queueScan(
  sql: Sql,
  pentestId: number,
  launcher: string,
  { tool, profile, options, targets }: ApprovedLaunch,
): Promise<number> {
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_scans (pentest_id, tool, profile, options, created_by)
    values (${pentestId}, ${tool}, ${profile}, ${JSON.stringify(options)}::text::jsonb, ${launcher})
    returning id`;
  await sql`
    insert into tracker_scan_tasks (pentest_id, scan_id, target)
    select ${pentestId}, ${id}, target from unnest(${targets}::text[]) with ordinality as n (target, place)
    order by place`;
  return id;
}
