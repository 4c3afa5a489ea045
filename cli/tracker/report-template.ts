import type { TemplateState } from '../../lib/tracker/reports/word/service.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { checkUploads, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

const DOWNLOAD_NAME = 'report-template.docx';

function describe({ template }: TemplateState): string {
  if (!template) return 'Reports use the standard template';
  return `Reports use ${template.name} (${counted(template.size, 'byte')}), with ${template.placeholders.join(', ')}`;
}

export const reportTemplateCommands: Command<Workspace>[] = [
  {
    name: 'report-template show',
    summary: 'Show which Word template reports use',
    examples: [''],
    async run(_input, output, connect) {
      const state = await (await connect()).tracker.call('GET /org/report-template');
      output.result(state, describe(state));
    },
  },
  {
    name: 'report-template upload',
    operands: '<file>',
    summary: "Set the organization's Word template",
    examples: ['house-style.docx'],
    async run(input, output, connect) {
      const [file = ''] = input.operands;
      await checkUploads([file]);
      const { tracker } = await connect();
      const state = await tracker.call('PUT /org/report-template', await uploadOf(file, output));
      output.result(state, describe(state));
    },
  },
  {
    name: 'report-template download',
    summary: "Download the organization's Word template",
    options: { '--starter': 'The standard one, to start your own from', ...downloadOptions(DOWNLOAD_NAME) },
    examples: ['', '--starter -o house-style.docx'],
    async run(input, output, connect) {
      const destination = destinationOf(input, DOWNLOAD_NAME);
      const { tracker } = await connect();
      const response = await tracker.send(
        `GET /org/report-template/${input.flag('starter') ? 'starter' : 'download'}`,
      );
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'report-template delete',
    summary: 'Go back to the standard Word template',
    options: { '--yes': 'Confirm (required)' },
    examples: ['--yes'],
    async run(input, output, connect) {
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      await (await connect()).tracker.call('DELETE /org/report-template');
      output.result({ template: null }, 'Reports use the standard template');
    },
  },
];
