import { oneOf } from '../../lib/formats/text/words.ts';
import { protocols } from '../../lib/tracker/vocabularies.ts';
import type { Command } from '../terminal/command.ts';
import { collect, LIST_OPTIONS, queryOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

export const portListCommand: Command<Workspace> = {
  name: 'port list',
  summary: 'List the ports that imports and scans have found',
  options: {
    '--host <list>': 'Addresses or names',
    '--port <list>': 'Numbers and ranges, such as 22,80-443',
    '--protocol <list>': oneOf(protocols),
    '--service <list>': 'Such as http',
    '--state <list>': 'Such as open, closed or filtered',
    ...LIST_OPTIONS,
  },
  examples: ['--state open', '--port 80,443 | cut -f1 | sort -u', '-q openssh --json'],
  async run(input, output, connect) {
    const query = queryOf(input, 'host', 'port', 'protocol', 'service', 'state');
    const { tracker, pentestId } = await connect();
    const ports = tracker.items('GET /pentests/{pentest_id}/ports', { pentest_id: await pentestId(), query });
    output.table('port', await collect(ports), {
      HOST: (port) => port.host,
      PORT: (port) => port.port,
      PROTOCOL: (port) => port.protocol,
      STATE: (port) => port.state,
      SERVICE: (port) => port.service,
      PRODUCT: (port) => [port.product, port.version].filter(Boolean).join(' '),
    });
  },
};
