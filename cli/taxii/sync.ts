import { ApiError } from '../../lib/client/http.ts';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Command } from '../terminal/command.ts';
import { ListedFailure } from '../terminal/failure.ts';
import { readWhole } from '../terminal/files.ts';

/** Only a guard on memory: the server states the real limit. */
const MAX_READ_BYTES = 64 * 1024 * 1024;

/** For `catch`: the server gives a file's faults one a line. */
function listFaults(error: unknown): never {
  if (!(error instanceof ApiError) || error.status !== 400) throw error;
  const [summary = '', ...faults] = error.message.split('\n');
  throw new ListedFailure(summary, faults);
}

export const syncCommand: Command<TaxiiClient> = {
  name: 'sync',
  operands: '<config-file>',
  summary: 'Apply a YAML file of TAXII 1 services, collections and accounts',
  options: {
    '--dry-run': 'List the changes without making them',
    '--overwrite': 'Also undo the changes of passwords and rights that were made by command',
    '-f, --force-delete': 'Delete the TAXII 1 collections that the file lacks, with their content',
  },
  examples: ['data-configuration.yaml', '--dry-run data-configuration.yaml'],
  async run(input, output, connect) {
    const yaml = await readWhole(input.operands[0] as string, MAX_READ_BYTES);
    const options = {
      dry_run: input.flag('dry-run'),
      force_delete: input.flag('force-delete'),
      overwrite: input.flag('overwrite'),
    };
    const reply = await (await connect()).management.sync(yaml, options).catch(listFaults);
    const { services, collections, accounts } = reply;
    const anyDeleted = ({ deleted }: { deleted: number }): string => (deleted ? `, ${deleted} deleted` : '');
    for (const warning of reply.warnings) output.note(`Warning: ${warning}`);
    // Created items are counted but not listed, since the file already lists them.
    const named = reply.changes.filter((change) => reply.dry_run || !change.endsWith('" created'));
    if (!output.json) output.lines(named);
    output.result(
      reply,
      `Services: ${services.created} created, ${services.updated} updated, ${services.deleted} deleted`,
      `Collections: ${collections.created} created, ${collections.updated} updated, ${collections.disabled} disabled${anyDeleted(collections)}`,
      `Accounts: ${accounts.created} created, ${accounts.updated} updated${anyDeleted(accounts)}`,
      reply.dry_run ? 'Dry run: nothing was changed' : 'Configuration synchronized successfully',
    );
  },
};
