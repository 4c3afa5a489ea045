import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import { issuedFormats } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input } from '../terminal/command.ts';
import { endingOf } from '../terminal/endings.ts';
import { UsageError } from '../terminal/failure.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { collect } from './listing.ts';
import type { Workspace } from './workspace.ts';

const REPORTS = 'GET /pentests/{pentest_id}/reports';

function formatOf(input: Input): (typeof issuedFormats)[number] {
  const typed = input.text('format')?.toLowerCase();
  const ending = endingOf(input.text('output') ?? '').replace(/^htm$/, 'html');
  const format = issuedFormats.find((each) => each === (typed ?? ending));
  if (typed !== undefined && !format)
    throw new UsageError(`--format is ${oneOf(issuedFormats)}, not ${quote(typed)}`);
  return format ?? 'docx';
}

export const issuedReportCommands: Command<Workspace>[] = [
  {
    name: 'report issue',
    operands: '<version>',
    summary: 'Issue a version of the report, and keep its files on the server',
    options: { '--no-pdf': 'Keep no PDF, although the server could make one' },
    examples: ['1.0'],
    async run(input, output, connect) {
      const { tracker, pentestId } = await connect();
      const pdf = !input.flag('no-pdf');
      const report = await tracker.call('POST /pentests/{pentest_id}/reports', {
        pentest_id: await pentestId(),
        body: { version: input.operands[0] ?? '', pdf },
      });
      const files = report.files.map(({ sha256, name }) => `${sha256}  ${name}`);
      output.result(
        report,
        `Issued version ${report.version}; get its files with "report download"`,
        ...files,
      );
      if (pdf && !report.files.some(({ format }) => format === 'pdf'))
        output.note('It has no PDF, since the server lacks LibreOffice');
    },
  },
  {
    name: 'report versions',
    summary: 'List the files of the issued versions, with their SHA-256',
    examples: [''],
    async run(_input, output, connect) {
      const { tracker, pentestId } = await connect();
      const reports = await collect(tracker.items(REPORTS, { pentest_id: await pentestId() }));
      if (output.json) return output.result(reports);
      const files = reports.flatMap((report) => report.files.map((file) => ({ ...report, ...file })));
      output.table('issued version', files, {
        VERSION: (file) => file.version,
        ISSUED: (file) => file.issued_at,
        BY: (file) => file.issued_by,
        FORMAT: (file) => file.format,
        'SHA-256': (file) => file.sha256,
      });
    },
  },
  {
    name: 'report download',
    operands: '<version>',
    summary: 'Write a file of an issued version, exactly as it was issued',
    options: {
      '--format <format>':
        "docx, pdf or html, or xlsx or csv for the remediation list (default: the output's ending, or docx)",
      ...downloadOptions('report.docx, or the like'),
    },
    examples: ['1.0 -o acme.pdf'],
    async run(input, output, connect) {
      const [version = ''] = input.operands;
      const format = formatOf(input);
      const stem = format === 'xlsx' || format === 'csv' ? 'remediation' : 'report';
      const destination = destinationOf(input, `${stem}.${format}`);
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      const report = (await collect(tracker.items(REPORTS, { pentest_id }))).find(
        (each) => each.version === version,
      );
      if (!report) throw new Error(`No version ${quote(version)} has been issued; see "report versions"`);
      const response = await tracker.send('GET /pentests/{pentest_id}/reports/{report_id}/download', {
        pentest_id,
        report_id: report.id,
        query: { format },
      });
      await saveDownload(response, destination, output);
    },
  },
];
