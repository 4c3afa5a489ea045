import type { Command } from '../../cli/terminal/command.ts';
import { UsageError } from '../../cli/terminal/failure.ts';
import { counted } from '../../cli/terminal/text.ts';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { importOpenTaxii } from './import.ts';

export const importOpenTaxiiCommand: Command<TaxiiClient> = {
  name: 'import-opentaxii',
  summary: "Copy OpenTAXII's accounts and convert its settings",
  options: {
    '--from <opentaxii.yml>': "OpenTAXII's settings. Its content database is the target, unless one is named",
    '--auth-database-url <url>': "OpenTAXII's accounts database, in place of the one in the settings",
    '--write-config <taxii.toml>': 'Where to write the converted settings (default: taxii.toml)',
    '--dry-run': 'Read and report, without opening the target or writing a file',
  },
  examples: ['--from /etc/opentaxii.yml --dry-run', '--from /etc/opentaxii.yml --write-config taxii.toml'],
  async run(input, output, connect) {
    const [configFile, authDatabaseUrl] = [input.text('from'), input.text('auth-database-url')];
    const [settingsOut, dryRun] = [input.text('write-config'), input.flag('dry-run')];
    if (!configFile && !authDatabaseUrl) throw new UsageError('Give --from or --auth-database-url');
    if (!configFile && settingsOut) throw new UsageError('--write-config needs --from');

    const { imported, unchanged, settingsFile, notes } = await importOpenTaxii(
      { configFile, authDatabaseUrl, settingsOut, dryRun },
      // Opening the target would migrate it, so a dry run only counts.
      async (accounts) =>
        dryRun
          ? { imported: accounts.length, unchanged: 0 }
          : (await connect()).management.importAccounts({ accounts }),
    );
    const counts = dryRun ? { found: imported } : { imported, unchanged };
    output.result(
      { dry_run: dryRun, ...counts, settings_file: settingsFile, notes },
      dryRun
        ? `Found ${counted(imported, 'account')}`
        : `Accounts: ${imported} imported, ${unchanged} unchanged`,
      ...(settingsFile ? [`${dryRun ? 'Would write' : 'Wrote'} ${settingsFile}`] : []),
      ...notes.map((note) => `Note: ${note}`),
    );
  },
};
