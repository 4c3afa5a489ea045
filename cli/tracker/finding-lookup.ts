import { ApiError } from '../../lib/client/http.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Finding } from '../../lib/tracker/findings/schemas.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Workspace } from './workspace.ts';

async function matchesOf({ tracker }: Workspace, typed: string, pentest_id?: number): Promise<Finding[]> {
  const query = { [/^\d+$/.test(typed) ? 'id' : 'ref']: typed, pentest_id };
  const { items } = await tracker.call('GET /findings', { query });
  if (items.length > 0) return items;
  return (await tracker.call('GET /findings', { query: { ...query, deleted: true } })).items;
}

/** By id or ref: in the chosen engagement, or in any if none is chosen. */
export async function findEvenDeleted(workspace: Workspace, typed = ''): Promise<Finding> {
  // The server ignores an empty filter.
  if (!typed.trim()) throw new UsageError('The finding is empty; give its id or ref');
  const pentest_id = workspace.hasPentest ? await workspace.pentestId() : undefined;
  const [finding, second] = await matchesOf(workspace, typed, pentest_id);
  if (!finding)
    throw new ApiError(404, `No finding ${quote(typed)}${pentest_id ? ' in this engagement' : ''}`);
  if (second) throw new UsageError(`${quote(typed)} names several findings; give one id`);
  return finding;
}

export async function findFinding(workspace: Workspace, typed?: string): Promise<Finding> {
  const finding = await findEvenDeleted(workspace, typed);
  if (finding.deleted_at === null) return finding;
  const fate = finding.merged_into === null ? 'deleted' : 'merged into another';
  throw new ApiError(404, `Finding ${finding.ref} was ${fate}; see "finding history" and "finding restore"`);
}

/** For a call on many findings, which must be of one engagement. */
export async function findFindings(
  workspace: Workspace,
  typed: string[],
): Promise<{ pentest_id: number; finding_ids: number[] }> {
  const findings: Finding[] = [];
  for (const name of typed) findings.push(await findFinding(workspace, name));
  const [pentest_id = 0, other] = new Set(findings.map((finding) => finding.pentest_id));
  if (other) throw new UsageError('These findings are of several engagements');
  return { pentest_id, finding_ids: [...new Set(findings.map(({ id }) => id))] };
}
