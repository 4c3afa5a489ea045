import { type BodyOf, isProposal } from '../../lib/client/tracker.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { saveDownload, spreadsheetOptions, spreadsheetTarget } from './download.ts';
import { findingChangeCommands } from './finding-changes.ts';
import { findingHistoryCommands } from './finding-history.ts';
import { FILTER_OPTIONS, FINDING_OPTIONS, filtersOf, findingFieldsOf } from './finding-input.ts';
import { findFinding } from './finding-lookup.ts';
import { findingMergeCommands } from './finding-merge.ts';
import { findingViewCommand } from './finding-view.ts';
import { collect } from './listing.ts';
import { describeProposed, printCreated } from './outcome.ts';
import { checkUploads, chosenName, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

export const findingCommands: Command<Workspace>[] = [
  {
    name: 'finding list',
    summary: 'List findings, drafts included',
    options: { ...FILTER_OPTIONS, '--deleted': 'The deleted and merged ones instead' },
    examples: ['--severity high,critical', '--status draft --json'],
    async run(input, output, connect) {
      const query = { ...filtersOf(input), deleted: input.flag('deleted') };
      const workspace = await connect();
      const pentest_id = await workspace.pentestId();
      const findings = workspace.tracker.items('GET /pentests/{pentest_id}/findings', { pentest_id, query });
      output.table('finding', await collect(findings), {
        ID: (finding) => finding.id,
        REF: (finding) => finding.ref,
        SEVERITY: (finding) => finding.severity,
        STATUS: (finding) => finding.status,
        ASSET: (finding) => finding.affected_asset,
        TITLE: (finding) => finding.title,
        ...(query.deleted && {
          DELETED: (finding) => finding.deleted_at,
          'MERGED INTO': (finding) => finding.merged_into,
        }),
      });
    },
  },
  findingViewCommand,
  {
    name: 'finding create',
    summary: 'Record a finding; only --title is required',
    options: {
      ...FINDING_OPTIONS,
      '--attach <file>': 'Evidence; repeat for several. If one is refused, nothing is created',
    },
    examples: [
      '--title "Stored XSS" --severity high --asset app.example.com --cwe 79',
      '--title "Weak TLS" --description-file notes.md',
    ],
    async run(input, output, connect) {
      const body = {
        title: input.required('title'),
        ...(await findingFieldsOf(input)),
      } as BodyOf<'POST /pentests/{pentest_id}/findings'>;
      const files = input.all('attach');
      if (files.includes('-'))
        throw new UsageError('--attach takes a file; use "finding attach" for standard input');
      await checkUploads(files);
      const workspace = await connect();
      const pentest_id = await workspace.pentestId();
      for (const file of files) {
        const upload = await uploadOf(file, output);
        const { id } = await workspace.tracker.call('POST /pentests/{pentest_id}/uploads', {
          pentest_id,
          ...upload,
        });
        body.attachments = [...(body.attachments ?? []), { id }];
      }
      const finding = await workspace.tracker.call('POST /pentests/{pentest_id}/findings', {
        pentest_id,
        body,
      });
      printCreated(output, finding);
    },
  },
  ...findingChangeCommands,
  {
    name: 'finding attach',
    operands: '<finding> <...files>',
    summary: "Attach evidence, which the client's report shows; - is standard input",
    options: {
      '--caption <text>': 'What it shows, which the client will read',
      '--name <name>': 'Store one file under this name',
    },
    examples: ['ACME-007 alert.png --caption "The script runs"', 'ACME-007 - --name reply.txt < reply.txt'],
    async run(input, output, connect) {
      const [typed, ...files] = input.operands;
      const fields = { name: chosenName(input, files), caption: input.text('caption') };
      await checkUploads(files);
      const workspace = await connect();
      const { id: finding_id, ref } = await findFinding(workspace, typed);
      const attachments: object[] = [];
      for (const file of files) {
        const attachment = await workspace.tracker.call('POST /findings/{finding_id}/attachments', {
          finding_id,
          ...(await uploadOf(file, output, fields)),
        });
        attachments.push(attachment);
        const line = isProposal(attachment)
          ? describeProposed(attachment)
          : `Attached ${attachment.name} to ${ref}`;
        if (!output.json) output.lines([line]);
        else if (isProposal(attachment)) output.note(line);
      }
      output.result(attachments);
    },
  },
  {
    name: 'finding export',
    summary: 'Export findings for the team, for Excel or as CSV',
    options: { ...spreadsheetOptions('findings'), ...FILTER_OPTIONS },
    examples: ['', '--status open -o acme.xlsx'],
    async run(input, output, connect) {
      const [query, { format, destination }] = [filtersOf(input), spreadsheetTarget(input, 'findings')];
      const workspace = await connect();
      const pentest_id = await workspace.pentestId();
      const response = await workspace.tracker.send(`GET /pentests/{pentest_id}/findings.${format}`, {
        pentest_id,
        query,
      });
      await saveDownload(response, destination, output);
    },
  },
  ...findingMergeCommands,
  ...findingHistoryCommands,
];
