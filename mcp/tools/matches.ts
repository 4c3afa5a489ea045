import { z } from 'zod';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { number, q, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

const MATCHES_SHOWN = 3;

const matched = view({ kind: word, asset_ids: z.array(number), match_count: number }, ['value']);
const match = view({ link_id: number, how: word }, ['object_id', 'name', 'path', 'stated']);
const link = view({ id: number, status: word }, ['title']);

export const matchTools = [
  tool({
    name: 'list_threat_matches',
    description:
      "List the engagement's addresses, names and URLs that linked threat feeds mention. Only links whose status is working were searched. A match is no proof of compromise.",
    routes: ['GET /pentests/{pentest_id}/intel'],
    input: { q, ...paging },
    output: {
      ...pageOf(matched.schema.extend({ matches: z.array(match.schema) })),
      links: z.array(link.schema),
    },
    async run(query, api) {
      const reply = await api.call('GET /pentests/{pentest_id}/intel', { query });
      const page = toPage(reply, (item) => ({
        ...matched.of({ ...item, asset_ids: [...new Set(item.sources.map(({ asset_id }) => asset_id))] }),
        matches: item.matches.slice(0, MATCHES_SHOWN).map(match.of),
      }));
      return { ...page, links: reply.links.map(link.of) };
    },
  }),
];
