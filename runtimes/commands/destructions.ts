import type { Command } from '../../cli/terminal/command.ts';
import type { HttpClient } from '../../lib/client/http.ts';
import type { Destruction } from '../../lib/tracker/destruction/schemas.ts';
import { RECORD_COLUMNS } from '../../lib/tracker/destruction/wording.ts';
import { LOCAL_OPTIONS, openLocal } from './local.ts';
import { flagsOf } from './settings.ts';

const PATH = '/operator/destructions';

async function allRecords(http: HttpClient): Promise<Destruction[]> {
  const records: Destruction[] = [];
  for (let page = 1; ; page++) {
    const items = await http.list<Destruction>(PATH, 'items', { query: { page } });
    if (items.length === 0) return records;
    records.push(...items);
  }
}

export const destructionsCommand: Command = {
  name: 'destructions',
  operands: '[id]',
  summary: "List every organization's records of destruction, or print one as HTML",
  options: LOCAL_OPTIONS,
  async run(input, output) {
    const [id] = input.operands;
    const { http, close } = await openLocal(flagsOf(input), 'tracker');
    try {
      if (id === undefined) output.table('record', await allRecords(http), RECORD_COLUMNS);
      else await output.document(http.stream(`${PATH}/record.html`, { query: { id } }));
    } finally {
      await close();
    }
  },
};
