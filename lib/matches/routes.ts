import { Refusal } from '../core/refusal.ts';
import { requesterOf } from '../tracker/operations/caller.ts';
import { type Operation, operation } from '../tracker/operations/definition.ts';
import { listQuery, pageOf } from '../tracker/operations/lists.ts';
import { verifyAccess } from './access.ts';
import { deleteLink, listLinks, saveLink } from './links.ts';
import { findMatches } from './matches.ts';
import { linkInput, linkSchema, matchQuery, matchReply } from './schemas.ts';

const operations = [
  operation({
    route: 'GET /org/intel-links',
    summary: "List the organization's linked TAXII collections, and whether each link works",
    role: 'viewer',
    query: listQuery,
    reply: pageOf(linkSchema),
    async handle({ sql, caller, query: { page, page_size } }) {
      const links = await listLinks(sql, caller.org.id);
      const items = links.slice((page - 1) * page_size, page * page_size);
      return { items, total: links.length, page, page_size };
    },
  }),
  operation({
    route: 'POST /org/intel-links',
    summary: 'Link a TAXII collection, or renew its link, by proving an account that may read it',
    role: 'admin',
    body: linkInput,
    reply: linkSchema,
    status: 201,
    prepare: ({ host, db, body, peer }) => verifyAccess({ ...host, db }, body, peer.address),
    handle: ({ sql, caller, prepared }) => saveLink(sql, caller, prepared),
  }),
  operation({
    route: 'DELETE /org/intel-links/{link_id}',
    summary: 'Unlink a TAXII collection',
    role: 'admin',
    handle: ({ sql, params }) => deleteLink(sql, params.link_id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/intel',
    summary: "The engagement's addresses, names and URLs that appear in the linked collections",
    role: 'viewer',
    query: matchQuery,
    reply: matchReply,
    // It needs the pool, since it indexes the rows of other programs in transactions of their own.
    prepare: ({ db, caller, request, pentest, query }) =>
      findMatches(db, requesterOf({ caller, request }), caller.org.id, pentest.id, query),
    handle: async ({ prepared }) => prepared,
  }),
];

export const matchTopics = { 'Threat intelligence': operations };

/** The same operations for a server that has no exchange. Each says so. */
export function matchTopicsWithoutExchange(): Record<keyof typeof matchTopics, Operation[]> {
  const prepare = (): never => {
    throw new Refusal(
      'unavailable',
      'Threat matching needs the TAXII exchange, and this server was started with --only tracker',
    );
  };
  return { 'Threat intelligence': (operations as Operation[]).map((each) => ({ ...each, prepare })) };
}
