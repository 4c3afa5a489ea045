// A part of get_overview, since the proxy has as many tools as some clients allow.
import { z } from 'zod';
import type { Gateway } from '../gateway.ts';
import { view } from '../untrusted.ts';
import { number, word } from './fields.ts';
import { DEFAULT_PAGE_SIZE, pageOf, toPage } from './paging.ts';

export const REPORT_CHECKS = 'GET /pentests/{pentest_id}/report/checks';

const check = view({ kind: word, finding_id: number.nullable(), waived: z.boolean() }, [
  'place',
  'message',
  'quote',
]);

export const reportChecks = z.object({ standing: number, ...pageOf(check.schema) });

export async function readReportChecks(
  api: Pick<Gateway<typeof REPORT_CHECKS>, 'call'>,
  page: number,
): Promise<z.input<typeof reportChecks>> {
  const list = await api.call(REPORT_CHECKS, { query: { page, page_size: DEFAULT_PAGE_SIZE } });
  return {
    standing: list.standing,
    ...toPage(list, (item) => check.of({ ...item, waived: item.waiver !== null })),
  };
}
