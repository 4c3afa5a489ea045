import type { Command } from '../terminal/command.ts';
import { collect } from './listing.ts';
import type { Workspace } from './workspace.ts';

export const searchCommand: Command<Workspace> = {
  name: 'search',
  operands: '<...text>',
  summary: 'Search the current engagement or, without one, all of them',
  options: {
    '--type <list>': 'pentest, finding, asset, alias, ip_range, observation, api_endpoint or port',
    '--all': 'Search every engagement',
  },
  examples: ['jenkins', 'sql injection --type finding --all'],
  async run(input, output, connect) {
    const { tracker, pentestId, hasPentest } = await connect();
    const pentest_id = hasPentest && !input.flag('all') ? await pentestId() : undefined;
    const query = { q: input.operands.join(' '), type: input.all('type').join(','), pentest_id };
    output.table('result', await collect(tracker.items('GET /search', { query })), {
      PENTEST: (hit) => hit.pentest_id,
      TYPE: (hit) => hit.type,
      ID: (hit) => hit.id,
      TITLE: (hit) => hit.title,
      MATCH: (hit) => hit.snippet,
    });
  },
};
