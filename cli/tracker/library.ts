import type { BodyOf } from '../../lib/client/tracker.ts';
import { describeCvss } from '../../lib/tracker/findings/cvss/versions.ts';
import type { Replacement, WriteUp } from '../../lib/tracker/library/schemas.ts';
import type { Command, Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { IF_MATCH_OPTION, ifMatchOf, withEtag } from './etag.ts';
import { describeValues, VALUE_FILTER_OPTION } from './field-values.ts';
import { FINDING_OPTIONS, findingFieldsOf, TEXT_FIELDS } from './finding-input.ts';
import { findFinding } from './finding-lookup.ts';
import { collect, idOf, LIST_OPTIONS, labelled, linesOf, queryOf, section } from './listing.ts';
import { printCreated } from './outcome.ts';
import type { Workspace } from './workspace.ts';

const WRITE_UP_OPTIONS: Options = Object.fromEntries(
  Object.entries(FINDING_OPTIONS).filter(
    ([option]) => !/^--(status|review|asset|location|source|assignee) /.test(option),
  ),
);

function entryId(input: Input): number {
  return idOf(input.operands[0], 'library list');
}

function describe(writeUp: WriteUp, etag: string | null = null): string[] {
  const { title, severity, cwe, tags } = writeUp;
  return [
    title,
    ...labelled({
      Severity: severity,
      CVSS: describeCvss(writeUp),
      CWE: cwe,
      Tags: tags,
      ETag: etag,
    }),
    ...TEXT_FIELDS.flatMap((name) => section(name, linesOf(writeUp[name]))),
    ...describeValues(writeUp.fields),
  ];
}

function describeReplacement({ field, original, placeholder }: Replacement): string {
  return `${field}: ${original.replace(/\s+/g, ' ')} -> ${placeholder}`;
}

export const libraryCommands: Command<Workspace>[] = [
  {
    name: 'library list',
    summary: "Search the organization's write-ups",
    options: {
      ...LIST_OPTIONS,
      '--severity <list>': 'Only these severities',
      '--tag <list>': 'Only those with one of these tags',
      ...VALUE_FILTER_OPTION,
    },
    examples: ['', '-q "sql injection"'],
    async run(input, output, connect) {
      const query = queryOf(input, 'severity', 'tag', 'field');
      const { tracker } = await connect();
      output.table('write-up', await collect(tracker.items('GET /library', { query })), {
        ID: (entry) => entry.id,
        SEVERITY: (entry) => entry.severity,
        CWE: (entry) => entry.cwe,
        TITLE: (entry) => entry.title,
      });
    },
  },
  {
    name: 'library view',
    operands: '<id>',
    summary: 'Show a write-up',
    examples: ['3'],
    async run(input, output, connect) {
      const entry_id = entryId(input);
      const { tracker } = await connect();
      const entry = await withEtag<WriteUp>(tracker.send('GET /library/{entry_id}', { entry_id }));
      output.result(entry, ...describe(entry, entry.etag));
    },
  },
  {
    name: 'library create',
    summary: 'Add a write-up; only --title is required',
    options: WRITE_UP_OPTIONS,
    examples: ['--title "Weak TLS" --severity low --description-file tls.md'],
    async run(input, output, connect) {
      const body = {
        title: input.required('title'),
        ...(await findingFieldsOf(input)),
      } as BodyOf<'POST /library'>;
      const entry = await (await connect()).tracker.call('POST /library', { body });
      output.result(entry, `Created write-up ${entry.id}`);
    },
  },
  {
    name: 'library edit',
    operands: '<id>',
    summary: 'Change the given fields of a write-up; an empty value clears one',
    options: { ...WRITE_UP_OPTIONS, ...IF_MATCH_OPTION },
    examples: ['3 --remediation-file fix.md'],
    async run(input, output, connect) {
      const [entry_id, body, headers] = [entryId(input), await findingFieldsOf(input), ifMatchOf(input)];
      if (Object.keys(body).length === 0) throw new UsageError('Give a field to change, such as --title');
      const { tracker } = await connect();
      const entry = await tracker.call('PATCH /library/{entry_id}', { entry_id, body, headers });
      output.result(entry, `Changed write-up ${entry.id}`);
    },
  },
  {
    name: 'library save',
    operands: '<finding>',
    summary: 'Preview a finding without its client details, and with --yes save it',
    options: {
      '--yes': 'Save it; fields that you give correct the preview',
      '--keep <text>': 'Leave this replaced text as it was; may be repeated',
      ...WRITE_UP_OPTIONS,
    },
    examples: ['ACME-007', 'ACME-007 --yes --title "Stored XSS" --keep vendor.com'],
    async run(input, output, connect) {
      const body = {
        ...(await findingFieldsOf(input)),
        ...(input.flag('keep') && { keep: input.all('keep') }),
      };
      if (!input.flag('yes') && Object.keys(body).length > 0)
        throw new UsageError('Fields and --keep apply only when saving; add --yes');
      const workspace = await connect();
      const { id: finding_id } = await findFinding(workspace, input.operands[0]);
      if (input.flag('yes')) {
        const entry = await workspace.tracker.call('POST /findings/{finding_id}/library', {
          finding_id,
          body,
        });
        output.result(entry, `Saved write-up ${entry.id}`);
        return;
      }
      const preview = await workspace.tracker.call('GET /findings/{finding_id}/library-preview', {
        finding_id,
      });
      output.result(
        preview,
        ...describe(preview),
        ...section('replaced', [...new Set(preview.replacements.map(describeReplacement))]),
        '',
        'Not saved yet. Read it for client details, then add --yes.',
      );
    },
  },
  {
    name: 'library use',
    operands: '<id>',
    summary: 'Start a finding from a write-up, with [client] filled in; fields that you give win',
    options: FINDING_OPTIONS,
    examples: ['3 --asset app.example.com --status draft'],
    async run(input, output, connect) {
      const body = { entry_id: entryId(input), ...(await findingFieldsOf(input)) };
      const { tracker, pentestId } = await connect();
      const finding = await tracker.call('POST /pentests/{pentest_id}/findings/from-library', {
        pentest_id: await pentestId(),
        body,
      });
      printCreated(output, finding);
    },
  },
  {
    name: 'library delete',
    operands: '<id>',
    summary: 'Delete a write-up',
    options: { '--yes': 'Confirm (required)' },
    examples: ['3 --yes'],
    async run(input, output, connect) {
      const entry_id = entryId(input);
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      await (await connect()).tracker.call('DELETE /library/{entry_id}', { entry_id });
      output.result({ id: entry_id }, `Deleted write-up ${entry_id}`);
    },
  },
];
