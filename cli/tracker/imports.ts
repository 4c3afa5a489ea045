import { existsSync } from 'node:fs';
import { ApiError } from '../../lib/client/http.ts';
import type { Command } from '../terminal/command.ts';
import { PartialFailure, UsageError } from '../terminal/failure.ts';
import { nameOfInput } from '../terminal/files.ts';
import { describeImport } from './import-text.ts';
import { checkUploads, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

/** These statuses refuse one report, so the next is still tried. */
const REPORT_REFUSALS = [400, 413];

/** `import undo 7` is an easy slip, but a file may have any name. */
function refuseSubcommand([first = '']: string[]): void {
  if (['list', 'view', 'download', 'undo'].includes(first) && !existsSync(first))
    throw new UsageError(`There is no file "${first}"; did you mean "imports ${first}"?`);
}

export const importCommands: Command<Workspace>[] = [
  {
    name: 'import',
    operands: '<...files>',
    summary: "Import scanners' reports; - is standard input",
    options: {
      '--format <format>': 'Such as nmap, naabu or nessus (default: detected from the content)',
      '--dry-run': 'Show what each report would bring, and change nothing',
    },
    examples: [
      'scan.xml nuclei.jsonl',
      '- < scan.xml',
      '--dry-run scan.nessus',
      '--format subfinder names.txt',
      '--format nuclei maybe-empty.jsonl',
    ],
    async run(input, output, connect) {
      const [files, format, dry_run] = [input.operands, input.text('format'), input.flag('dry-run')];
      refuseSubcommand(files);
      await checkUploads(files);
      const workspace = await connect();
      const pentest_id = await workspace.pentestId();
      const results: object[] = [];
      let refused = 0;
      for (const file of files) {
        const name = nameOfInput(file);
        try {
          const result = await workspace.tracker.call('POST /pentests/{pentest_id}/ingest', {
            pentest_id,
            query: { dry_run },
            ...(await uploadOf(file, output, { format })),
          });
          results.push({ file, ...result });
          if (output.json) continue;
          output.lines([`${name}: ${result.format}, ${describeImport(result, dry_run)}`]);
          for (const warning of result.warnings) output.note(`${name}: warning: ${warning}`);
        } catch (error) {
          if (files.length === 1 || !(error instanceof ApiError && REPORT_REFUSALS.includes(error.status)))
            throw error;
          refused++;
          results.push({ file, error: error.message });
          output.note(`${name}: ${error.message}`);
        }
      }
      output.result(results);
      if (dry_run) output.note('A dry run: nothing was changed');
      if (refused === files.length) throw new Error('No report was imported');
      if (refused > 0) throw new PartialFailure(`The server refused ${refused} of ${files.length} reports`);
    },
  },
];
