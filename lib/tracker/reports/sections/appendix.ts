import type { ReportContent } from '../content/read.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { headed, shortList, table } from './blocks.ts';

function hostsTable({ hosts }: ReportContent, words: Words): ReportBlock[] {
  return table(
    words,
    [
      { title: 'hosts.host', width: 32, monospace: true },
      { title: 'hosts.names', width: 32 },
      { title: 'hosts.open_ports', width: 36 },
    ],
    hosts.rows.map(({ value, names, ports }) => {
      const labels = ports.map(({ label }) => label);
      return [value, shortList(words, names), shortList(words, labels) || words.say('hosts.no_ports')];
    }),
    hosts.total,
  );
}

function portsTable({ ports }: ReportContent, words: Words): ReportBlock[] {
  return table(
    words,
    [
      { title: 'hosts.host', width: 32, monospace: true },
      { title: 'hosts.port', width: 14, monospace: true },
      { title: 'hosts.service', width: 18 },
      { title: 'hosts.software', width: 36 },
    ],
    ports.rows.map(({ host, port, service, software }) => [host, port, service, software]),
    ports.total,
  );
}

export function appendixSection(content: ReportContent, words: Words): ReportBlock[] {
  return [
    ...headed(words.say('hosts.live'), hostsTable(content, words)),
    ...headed(words.say('hosts.open_ports'), portsTable(content, words)),
  ];
}
