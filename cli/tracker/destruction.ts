import { quote } from '../../lib/core/refusal.ts';
import type { Counts, DestroyQuery, Preview } from '../../lib/tracker/destruction/schemas.ts';
import { labelledCounts, RECORD_COLUMNS, recordFacts } from '../../lib/tracker/destruction/wording.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { collect, idOf, labelled, section } from './listing.ts';
import { readLogin, saveLogin } from './saved-login.ts';
import type { Workspace } from './workspace.ts';

const DRY_RUN = { '--dry-run': 'Only show what would be destroyed' };

function describeCounts(counts: Counts): string[] {
  return labelled(Object.fromEntries(labelledCounts(counts)));
}

/** The retests and write-ups, under headings that say whether these options take them. */
function describeCopies(
  pentestId: number,
  { retests, write_ups }: Preview,
  taken: DestroyQuery,
): { going: string[]; staying: string[] } {
  const codes = retests.map(({ code, status }) => `${code} (${status})`);
  const goes = ({ pentest_id }: Preview['write_ups'][number]): boolean | undefined =>
    taken.write_ups && (taken.retests || pentest_id === pentestId);
  const titles = (chosen: Preview['write_ups']): string[] => chosen.map(({ id, title }) => `${id} ${title}`);
  return {
    going: [
      ...section('Retests that go too', taken.retests ? codes : []),
      ...section('Write-ups that go too', titles(write_ups.filter(goes))),
    ],
    staying: [
      ...section('Retests that stay', taken.retests ? [] : codes),
      ...section('Write-ups that stay', titles(write_ups.filter((writeUp) => !goes(writeUp)))),
    ],
  };
}

/** Returns what was typed, or nothing for a dry run. */
function confirmationOf(input: Input, what: string): string | undefined {
  if (input.flag('dry-run')) return undefined;
  const confirmed = input.text('confirm');
  if (!confirmed) throw new UsageError(`This cannot be undone; add --confirm with the ${what}`);
  return confirmed;
}

export const destructionCommands: Command<Workspace>[] = [
  {
    name: 'pentest destroy',
    operands: '<id|code>',
    summary: 'Destroy an archived engagement and everything in it, for good',
    options: {
      '--confirm <code>': "The engagement's code (required)",
      '--retests': 'Also destroy its retests, which must be archived',
      '--write-ups': 'Also delete the library write-ups that were saved from it',
      ...DRY_RUN,
    },
    examples: ['ACME --dry-run', 'ACME --confirm ACME --retests --write-ups'],
    async run(input, output, connect) {
      const confirmed = confirmationOf(input, "engagement's code");
      const { tracker } = await connect();
      const pentest = await tracker.findPentest(input.operands[0] ?? '');
      const pentest_id = pentest.id;
      const preview = await tracker.call('GET /pentests/{pentest_id}/destruction', { pentest_id });
      const query = { retests: input.flag('retests'), write_ups: input.flag('write-ups') };
      const gone = [pentest, ...(query.retests ? preview.retests : [])];
      const { going, staying } = describeCopies(pentest_id, preview, query);
      if (!confirmed) {
        output.result(preview, ...describeCounts(preview.counts), ...going, ...staying);
        const open = gone.filter(({ status }) => status !== 'archived').map(({ code }) => code);
        if (open.length > 0) output.note(`Archive ${open.join(', ')} first`);
        return;
      }
      if (confirmed !== pentest.code)
        throw new UsageError(`That engagement's code is ${quote(pentest.code)}, not ${quote(confirmed)}`);
      const reply = await tracker.send('DELETE /pentests/{pentest_id}', { pentest_id, query });
      const login = await readLogin();
      if (login?.url === tracker.http.url && gone.some(({ id }) => id === login.pentest_id))
        await saveLogin({ ...login, pentest_id: undefined });
      const destruction_id = Number(reply.headers.get('Location')?.split('=').at(-1));
      output.result(
        { ...pentest, destruction_id },
        ...gone.map(({ id, code }) => `Destroyed engagement ${id}, ${code}`),
        ...staying,
      );
      output.note(`"destruction view ${destruction_id}" shows the record, and what is left`);
    },
  },
  {
    name: 'org destroy',
    summary: 'Destroy the organization that you work in and everything in it, for good',
    options: { '--confirm <slug>': "The organization's slug (required)", ...DRY_RUN },
    examples: ['--dry-run', '--confirm red-team'],
    async run(input, output, connect) {
      const confirmed = confirmationOf(input, "organization's slug");
      const { tracker } = await connect();
      const org_id = (await tracker.call('GET /me')).org.id;
      const preview = await tracker.call('GET /orgs/{org_id}/destruction', { org_id });
      if (!confirmed)
        return output.result(preview, `Would destroy ${preview.code}`, ...describeCounts(preview.counts));
      if (confirmed !== preview.code)
        throw new UsageError(`This organization's slug is ${quote(preview.code)}, not ${quote(confirmed)}`);
      const receipt = (await tracker.send('DELETE /orgs/{org_id}', { org_id })).headers.get('Location');
      output.result(
        { ...preview, receipt },
        `Destroyed the organization ${preview.code}. Keep this link to its record, which needs no sign-in:`,
        String(receipt),
      );
    },
  },
  {
    name: 'destruction list',
    summary: 'List the records of destruction, newest first',
    options: { '--code <code>': 'Only those of this engagement or organization' },
    examples: ['', '--code ACME --json'],
    async run(input, output, connect) {
      const { tracker } = await connect();
      const records = tracker.items('GET /destructions', { query: { code: input.text('code') } });
      output.table('record', await collect(records), RECORD_COLUMNS);
    },
  },
  {
    name: 'destruction view',
    operands: '<id>',
    summary: 'Show a record of destruction, and what is left',
    examples: ['3'],
    async run(input, output, connect) {
      const id = idOf(input.operands[0], 'destruction list');
      const [record] = (await (await connect()).tracker.call('GET /destructions', { query: { id } })).items;
      if (!record) throw new Error(`Record of destruction ${id} was not found`);
      output.result(
        record,
        ...labelled(Object.fromEntries([...recordFacts(record), ...labelledCounts(record.counts)])),
        ...section('Left', record.left),
      );
    },
  },
  {
    name: 'destruction download',
    operands: '<id>',
    summary: 'Save a record of destruction as a page to print for the client',
    options: downloadOptions('destruction-ID.html'),
    examples: ['3 -o acme.html'],
    async run(input, output, connect) {
      const id = idOf(input.operands[0], 'destruction list');
      const page = await (await connect()).tracker.send('GET /destructions/record.html', { query: { id } });
      await saveDownload(page, destinationOf(input, `destruction-${id}.html`), output);
    },
  },
];
