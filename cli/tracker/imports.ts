import { ApiError } from '../../lib/client/http.ts';
import type { ImportResult } from '../../lib/tracker/imports/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { PartialFailure } from '../terminal/failure.ts';
import { nameOfInput } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import { checkUploads, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

/** Refusals of one report, which say nothing about the next. */
const REPORT_REFUSALS = [400, 413];

function describeCounts(counts: ImportResult['created']): string {
  const changed = Object.entries(counts).filter(([, count]) => count > 0);
  return changed.map(([kind, count]) => counted(count, kind.slice(0, -1))).join(', ') || 'nothing';
}

export function describeImport({ hosts, created, updated }: ImportResult): string {
  return `${counted(hosts, 'host')}; created ${describeCounts(created)}; updated ${describeCounts(updated)}`;
}

export const importCommands: Command<Workspace>[] = [
  {
    name: 'import',
    operands: '<...files>',
    summary: "Import scanners' reports; - is standard input",
    options: { '--format <format>': 'Such as nmap, naabu or nessus (default: detected from the content)' },
    examples: ['scan.xml nuclei.jsonl', '- < scan.xml', '--format subfinder names.txt'],
    async run(input, output, connect) {
      const [files, format] = [input.operands, input.text('format')];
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
            ...(await uploadOf(file, output, { format })),
          });
          results.push({ file, ...result });
          if (output.json) continue;
          output.lines([`${name}: ${result.format}, ${describeImport(result)}`]);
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
      if (refused === files.length) throw new Error('No report was imported');
      if (refused > 0) throw new PartialFailure(`The server refused ${refused} of ${files.length} reports`);
    },
  },
];
