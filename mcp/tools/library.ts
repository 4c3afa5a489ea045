import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { id, number, optionalText, q, word } from './fields.ts';
import { listed, writeUp } from './findings.ts';
import { pageOf, paging, toPage } from './paging.ts';

// A write-up may have begun as a scanner's text.
const entry = view({ id: number, severity: word }, ['title', 'cwe', 'tags', 'summary']);
const SUMMARY_LENGTH = 300;

export const libraryTools = [
  tool({
    name: 'search_library',
    description: "Search the team's reusable write-ups.",
    routes: ['GET /library'],
    engagement: 'optional',
    input: { q, ...paging },
    output: pageOf(entry.schema),
    run: async (query, api) =>
      toPage(await api.call('GET /library', { query }), (row) =>
        entry.of({ ...row, summary: [...(row.description ?? '')].slice(0, SUMMARY_LENGTH).join('') }),
      ),
  }),
  tool({
    name: 'create_finding_from_library',
    description: 'Start a draft from a write-up; given fields win. Then fill in placeholders such as [host].',
    routes: ['POST /pentests/{pentest_id}/findings/from-library'],
    writes: { destructive: false, idempotent: false },
    input: { entry_id: id, title: optionalText, ...writeUp },
    output: listed.schema.shape,
    run: async (input, api) =>
      listed.of(
        await api.call('POST /pentests/{pentest_id}/findings/from-library', {
          body: { ...input, status: 'draft' },
        }),
      ),
  }),
];
