import { z } from 'zod';
import { changeKinds } from '../../lib/tracker/vocabularies.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { counts, id, number, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

const host = view({ change: word, asset_id: number.nullable() }, ['host']);
const port = view({ change: word, port: number, protocol: word }, ['host', 'before', 'after']);
const finding = view(
  { change: word, finding_id: number.nullable(), ref: word, severity: word, retest_result: word.nullable() },
  ['title'],
);

const LIMITED =
  "This key cannot see the original, so only the retest's own findings are compared. Hosts and ports are left out: their zeros do not mean that nothing changed. list_waiting shows places whose port has closed.";

export const retestTools = [
  tool({
    name: 'get_changes',
    description:
      'Compare a retest with its original. Only gone is evidence; not_scanned is still to be tested.',
    routes: ['GET /pentests/{pentest_id}/diff'],
    input: { against: id.optional(), change: z.enum(changeKinds).optional(), ...paging },
    output: {
      limited: word.optional(),
      counts: z.record(z.string(), counts),
      hosts: z.object(pageOf(host.schema)),
      ports: z.object(pageOf(port.schema)),
      findings: z.object(pageOf(finding.schema)),
    },
    async run(query, api) {
      const diff = await api.call('GET /pentests/{pentest_id}/diff', { query });
      return {
        ...(diff.limited && { limited: LIMITED }),
        counts: diff.counts,
        hosts: toPage(diff.hosts, host.of),
        ports: toPage(diff.ports, port.of),
        findings: toPage(diff.findings, (item) =>
          finding.of({ ...item, finding_id: item.after?.id ?? null }),
        ),
      };
    },
  }),
];
