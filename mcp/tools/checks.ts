import { z } from 'zod';
import { checkStatuses } from '../../lib/tracker/vocabularies.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { assetId, checkId, number, optionalText, q, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

const RECORD = 'POST /pentests/{pentest_id}/assets/{asset_id}/checks/bulk';

const check = view(
  { id: number, asset_id: number, ref: word, category: word, title: word, guidance: word, status: word },
  ['notes'],
);

const status = z.enum(checkStatuses);

export const checkTools = [
  tool({
    name: 'list_checks',
    description:
      'List test checks with their guidance; status todo gives what is untested. Unless read-only, the first listing with an asset_id creates its checklist, which lowers coverage.',
    routes: ['GET /pentests/{pentest_id}/checks'],
    writes: { destructive: false, idempotent: true, unlessReadOnly: true },
    input: { asset_id: assetId.optional(), status: status.optional(), category: optionalText, q, ...paging },
    output: pageOf(check.schema),
    run: async (input, api, refs) =>
      toPage(
        await api.call('GET /pentests/{pentest_id}/checks', { query: await refs.withAsset(input) }),
        check.of,
      ),
  }),
  tool({
    name: 'record_checks',
    description:
      'Record the result of checks that you have done. failed means a weakness was found. notes replaces earlier notes. Give asset_id unless only one asset has these refs.',
    routes: [RECORD],
    writes: { destructive: true, idempotent: true },
    input: { asset_id: assetId.optional(), check_ids: z.array(checkId).min(1), status, notes: optionalText },
    output: { updated: number },
    async run({ asset_id: asset, check_ids, ...body }, api, refs) {
      const { asset_id, ids } = await refs.checks(check_ids, asset);
      return { updated: (await api.call(RECORD, { asset_id, body: { ...body, check_ids: ids } })).updated };
    },
  }),
];
