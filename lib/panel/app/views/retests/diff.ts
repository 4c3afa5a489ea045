import type { ChangeKind, Diff, FindingChange } from '../../../../tracker/retests/schemas.ts';
import { api } from '../../data/client.ts';
import type { ListQuery } from '../../ui/list.tsx';

/** As in the report. */
const OPEN_FIRST: ChangeKind[] = ['unchanged', 'changed', 'new', 'not_scanned', 'gone'];
const MAX_PAGE_SIZE = 500;

function read(pentest_id: number, query: ListQuery): Promise<Diff> {
  return api.call('GET /pentests/{pentest_id}/diff', { pentest_id, query });
}

async function allFindings(pentestId: number, against: string): Promise<FindingChange[]> {
  const all: FindingChange[] = [];
  for (let page = 1; ; page++) {
    const { findings } = await read(pentestId, {
      against,
      change: OPEN_FIRST.join(),
      page,
      page_size: MAX_PAGE_SIZE,
    });
    all.push(...findings.items);
    if (page * MAX_PAGE_SIZE >= findings.total)
      return OPEN_FIRST.flatMap((kind) => all.filter(({ change }) => change === kind));
  }
}

/** The server leaves out what is unchanged. That suits hosts and ports, but an unchanged finding is not fixed. */
export async function loadDiff(
  pentestId: number,
  query: { against: string; change?: string; page?: string },
): Promise<Diff> {
  if (query.change) return read(pentestId, query);
  const [diff, all] = await Promise.all([read(pentestId, query), allFindings(pentestId, query.against)]);
  const { page, page_size } = diff.findings;
  const items = all.slice((page - 1) * page_size, page * page_size);
  return { ...diff, findings: { items, total: all.length, page, page_size } };
}
