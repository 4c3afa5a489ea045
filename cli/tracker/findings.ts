import type { BodyOf } from '../../lib/client/tracker.ts';
import type { Finding } from '../../lib/tracker/findings/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { FIELDS, FILTERS, fieldsOf, filtersOf, findFinding, RESULTS, TEXTS } from './finding-input.ts';
import { collect, labelled, section } from './listing.ts';
import { checkUploads, chosenName, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

function describe(finding: Finding): string[] {
  const facts = labelled({
    ID: finding.id,
    Severity: finding.severity,
    Status: finding.status,
    Retest: finding.retest_result,
    Asset: finding.affected_asset,
    CVSS: finding.cvss_vector && `${finding.cvss_score} ${finding.cvss_vector}`,
    CWE: finding.cwe,
    Tags: finding.tags,
    Source: finding.source,
    Assignee: finding.assignee,
    Created: `${finding.created_at} by ${finding.created_by}`,
  });
  return [
    `${finding.ref} ${finding.title}`,
    ...facts,
    ...section('Locations', finding.locations),
    ...TEXTS.flatMap((name) => section(name, finding[name]?.trimEnd().split(/\r?\n/) ?? [])),
  ];
}

export const findingCommands: Command<Workspace>[] = [
  {
    name: 'finding list',
    summary: 'List findings',
    options: FILTERS,
    examples: ['--severity high,critical', '--status draft --json'],
    async run(input, output, connect) {
      const query = filtersOf(input);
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
      });
    },
  },
  {
    name: 'finding view',
    operands: '<finding>',
    summary: 'Show a finding, by id or ref',
    examples: ['ACME-007', '42 --json'],
    async run(input, output, connect) {
      const workspace = await connect();
      const finding = await findFinding(workspace, input.operands[0]);
      const attachments = await collect(
        workspace.tracker.items('GET /findings/{finding_id}/attachments', { finding_id: finding.id }),
      );
      const evidence = attachments.map(({ id, name, size, caption }) => [
        String(id),
        name,
        counted(size, 'byte'),
        caption ?? '',
      ]);
      output.result(
        { ...finding, attachments },
        ...describe(finding),
        ...section('Attachments', align(evidence)),
      );
    },
  },
  {
    name: 'finding create',
    summary: 'Record a finding; only --title is required',
    options: FIELDS,
    examples: [
      '--title "Stored XSS" --severity high --asset app.example.com --cwe 79',
      '--title "Weak TLS" --description-file notes.md',
    ],
    async run(input, output, connect) {
      const body = {
        title: input.required('title'),
        ...(await fieldsOf(input)),
      } as BodyOf<'POST /pentests/{pentest_id}/findings'>;
      const workspace = await connect();
      const pentest_id = await workspace.pentestId();
      const finding = await workspace.tracker.call('POST /pentests/{pentest_id}/findings', {
        pentest_id,
        body,
      });
      output.result(finding, `Created finding ${finding.ref}`);
    },
  },
  {
    name: 'finding edit',
    operands: '<finding>',
    summary: 'Change the given fields of a finding; an empty value clears one',
    options: { ...FIELDS, '--retest-result <result>': RESULTS },
    examples: ['ACME-007 --status fixed', 'ACME-007 --assignee "" --remediation-file - < fix.md'],
    async run(input, output, connect) {
      const body = await fieldsOf(input);
      if (Object.keys(body).length === 0) throw new UsageError('Give a field to change, such as --status');
      const workspace = await connect();
      const { id: finding_id } = await findFinding(workspace, input.operands[0]);
      const finding = await workspace.tracker.call('PATCH /findings/{finding_id}', { finding_id, body });
      output.result(finding, `Changed finding ${finding.ref}`);
    },
  },
  {
    name: 'finding attach',
    operands: '<finding> <...files>',
    summary: 'Attach evidence to a finding; - is standard input',
    options: { '--caption <text>': 'What it shows', '--name <name>': 'Store one file under this name' },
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
        if (!output.json) output.lines([`Attached ${attachment.name} to ${ref}`]);
      }
      output.result(attachments);
    },
  },
  {
    name: 'finding export',
    summary: 'Export findings to an Excel workbook',
    options: { ...downloadOptions('findings.xlsx'), ...FILTERS },
    examples: ['', '--status open -o acme.xlsx'],
    async run(input, output, connect) {
      const [query, destination] = [filtersOf(input), destinationOf(input, 'findings.xlsx')];
      const workspace = await connect();
      const pentest_id = await workspace.pentestId();
      const response = await workspace.tracker.send('GET /pentests/{pentest_id}/findings.xlsx', {
        pentest_id,
        query,
      });
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'finding delete',
    operands: '<finding>',
    summary: 'Delete a finding and its attachments',
    options: { '--yes': 'Confirm (required)' },
    examples: ['ACME-007 --yes'],
    async run(input, output, connect) {
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      const workspace = await connect();
      const finding = await findFinding(workspace, input.operands[0]);
      await workspace.tracker.call('DELETE /findings/{finding_id}', { finding_id: finding.id });
      output.result(finding, `Deleted finding ${finding.ref}`);
    },
  },
];
