import type { Command } from '../terminal/command.ts';
import { saveDownload, spreadsheetOptions, spreadsheetTarget } from './download.ts';
import type { Workspace } from './workspace.ts';

export const remediationCommand: Command<Workspace> = {
  name: 'remediation',
  summary: "Write the client's remediation list, for Excel or as CSV",
  options: spreadsheetOptions('remediation'),
  examples: ['', '-o acme.csv'],
  async run(input, output, connect) {
    const { format, destination } = spreadsheetTarget(input, 'remediation');
    const { tracker, pentestId } = await connect();
    const pentest_id = await pentestId();
    const response = await tracker.send(`GET /pentests/{pentest_id}/remediation.${format}`, { pentest_id });
    await saveDownload(response, destination, output);
  },
};
