import { quote } from '../../lib/core/refusal.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { noteChecks } from './report-checks.ts';
import type { Workspace } from './workspace.ts';

function formatOf(input: Input): 'docx' | 'html' | 'pdf' {
  const ending = /\.(docx?|html?|pdf)$/i.exec(input.text('output') ?? '')?.[1];
  const format = (input.text('format') ?? ending ?? 'docx').toLowerCase();
  if (format === 'docx' || format === 'pdf') return format;
  if (format === 'html' || format === 'htm') return 'html';
  throw new UsageError(`A report is docx, pdf or html, not ${quote(format)}`);
}

export const reportCommand: Command<Workspace> = {
  name: 'report',
  summary: "Write the client's report, for Word, as a PDF or as HTML",
  options: {
    '--format <format>': "docx, pdf or html (default: the output's ending, or docx)",
    ...downloadOptions('report.docx, report.pdf or report.html'),
  },
  examples: ['', '-o acme.pdf'],
  async run(input, output, connect) {
    const format = formatOf(input);
    const destination = destinationOf(input, `report.${format}`);
    const { tracker, pentestId } = await connect();
    const pentest_id = await pentestId();
    const response = await tracker.send(`GET /pentests/{pentest_id}/report.${format}`, { pentest_id });
    await saveDownload(response, destination, output);
    await noteChecks(tracker, pentest_id, output);
  },
};
