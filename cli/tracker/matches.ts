import { quote } from '../../lib/core/refusal.ts';
import type { MatchedValue, MatchReply } from '../../lib/matches/schemas.ts';
import { credentialsOf } from '../taxii/remote.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { collect, idOf, queryOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

function warningsOf(links: MatchReply['links']): string[] {
  if (links.length === 0) return ['No collection is linked; an admin can run "intel link"'];
  return links.flatMap(
    ({ problem, unreadable, title }) =>
      problem ?? (unreadable > 0 ? `Broken patterns skipped in ${quote(title)}: ${unreadable}` : []),
  );
}

export const matchCommands: Command<Workspace>[] = [
  {
    name: 'intel matches',
    summary: "List the engagement's addresses, names and URLs that the linked collections mention",
    options: {
      '--kind <list>': 'ip, domain or url',
      '-q, --search <text>': 'Only values that hold this text',
    },
    examples: ['--kind ip', '--json'],
    async run(input, output, connect) {
      const filters = queryOf(input, 'kind');
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      const items: MatchedValue[] = [];
      let reply: MatchReply | undefined;
      do {
        const query = { ...filters, page: (reply?.page ?? 0) + 1, page_size: 500 };
        reply = await tracker.call('GET /pentests/{pentest_id}/intel', { pentest_id, query });
        items.push(...reply.items);
      } while (reply.page * reply.page_size < reply.total);
      output.table('matched value', items, {
        VALUE: ({ value }) => value,
        KIND: ({ kind }) => kind,
        MATCHES: ({ match_count }) => match_count,
        HOW: ({ matches: [first] }) => (first?.how === 'range' ? `in ${first.stated}` : 'exact'),
        OBJECT: ({ matches: [first] }) => first?.object_id ?? '',
        NAME: ({ matches: [first] }) => first?.name ?? '',
      });
      // An empty list must not pass for a clean result.
      const warnings = warningsOf(reply.links);
      if (!reply.links.some(({ status }) => status === 'working')) throw new Error(warnings.join('; '));
      for (const warning of warnings) output.note(warning);
    },
  },
  {
    name: 'intel link',
    operands: '<collection>',
    summary: 'Link a TAXII collection, named by title, alias or id, with an account that may read it',
    examples: ['intel --username analyst'],
    async run(input, output, connect) {
      const { tracker, globals } = await connect();
      const credentials = await credentialsOf(globals);
      if (!credentials || !('username' in credentials))
        throw new UsageError('Name the TAXII account with --username; a token is not enough to link');
      const body = { collection: input.operands[0] ?? '', ...credentials };
      const link = await tracker.call('POST /org/intel-links', { body });
      output.result(link, `Linked ${quote(link.title)} as link ${link.id}`);
    },
  },
  {
    name: 'intel links',
    summary: 'List the linked collections, and whether each link works',
    examples: ['--json'],
    async run(_input, output, connect) {
      const { tracker } = await connect();
      output.table('link', await collect(tracker.items('GET /org/intel-links')), {
        ID: ({ id }) => id,
        TITLE: ({ title }) => title,
        COLLECTION: ({ collection }) => collection,
        ACCOUNT: ({ username }) => username,
        STATUS: ({ status }) => status,
      });
    },
  },
  {
    name: 'intel unlink',
    operands: '<link>',
    summary: 'Remove a link, by its id. The collection stays',
    examples: ['1'],
    async run(input, output, connect) {
      const link_id = idOf(input.operands[0], 'intel links');
      const { tracker } = await connect();
      await tracker.call('DELETE /org/intel-links/{link_id}', { link_id });
      output.result({ id: link_id }, `Removed link ${link_id}`);
    },
  },
];
