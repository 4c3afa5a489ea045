import { ApiError } from '../../lib/client/http.ts';
import type { KeptImport, UndoResult } from '../../lib/tracker/imports/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { describeCounts, describeImport } from './import-text.ts';
import { collect, idOf, LIST_OPTIONS, labelled, queryOf, section } from './listing.ts';
import type { Workspace } from './workspace.ts';

// The group is `imports`, since every word after `import` is a file's name.

const IMPORTS = 'GET /pentests/{pentest_id}/imports';

function resultOf({ hosts, created, updated, occurrences }: KeptImport): string {
  if (hosts === null || !created || !updated) return 'no counts were kept';
  return describeImport({ hosts, created, updated, occurrences: occurrences ?? undefined });
}

function describe(kept: KeptImport): string[] {
  return [
    ...labelled({
      ID: kept.id,
      Name: kept.name,
      Format: kept.format,
      Size: counted(kept.size, 'byte'),
      'SHA-256': kept.sha256,
      'Scan task': kept.task_id,
      Created: `${kept.created_at} by ${kept.created_by}`,
      Result: resultOf(kept),
    }),
    ...section('Warnings', kept.warnings ?? []),
  ];
}

function describeUndo(result: UndoResult, pentestId: number, isDryRun: boolean): string[] {
  const [undo, remove, restore] = isDryRun
    ? ['Would undo', 'Would remove', 'Would restore']
    : ['Undid', 'Removed', 'Restored'];
  const kept = result.kept.map(({ type, pentest_id, name, reason }) => [
    type,
    pentest_id === pentestId ? name : `${name} (engagement ${pentest_id})`,
    reason,
  ]);
  const more = result.kept_total - kept.length;
  return [
    `${undo} import ${result.id}, ${result.name ?? result.format}`,
    `${remove} ${describeCounts(result.removed)}`,
    `${restore} ${describeCounts(result.restored)}`,
    ...section('What stays', [...align(kept), ...(more > 0 ? [`and ${more} more`] : [])]),
    ...section('Notes', result.notes),
  ];
}

export const keptImportCommands: Command<Workspace>[] = [
  {
    name: 'imports list',
    summary: "List the imported reports and scans' outputs, newest first",
    options: { '--format <list>': 'Such as nessus', '--origin <origin>': 'upload or scan', ...LIST_OPTIONS },
    examples: ['', '--format nessus'],
    async run(input, output, connect) {
      const query = queryOf(input, 'format', 'origin');
      const { tracker, pentestId } = await connect();
      output.table(
        'import',
        await collect(tracker.items(IMPORTS, { pentest_id: await pentestId(), query })),
        {
          ID: (kept) => kept.id,
          CREATED: (kept) => kept.created_at,
          FORMAT: (kept) => kept.format,
          NAME: (kept) => kept.name,
          WARNINGS: (kept) => kept.warnings?.length,
          RESULT: resultOf,
        },
      );
    },
  },
  {
    name: 'imports view',
    operands: '<id>',
    summary: 'Show an import with its counts and warnings',
    examples: ['7'],
    async run(input, output, connect) {
      const id = idOf(input.operands[0], 'imports list');
      const { tracker, pentestId } = await connect();
      for await (const kept of tracker.items(IMPORTS, { pentest_id: await pentestId() }))
        if (kept.id === id) return output.result(kept, ...describe(kept));
      throw new ApiError(404, `No import ${id} in this engagement`);
    },
  },
  {
    name: 'imports download',
    operands: '<id>',
    summary: 'Fetch a report as it was sent',
    options: downloadOptions('import-ID'),
    examples: ['7 -o scan.nessus'],
    async run(input, output, connect) {
      const import_id = idOf(input.operands[0], 'imports list');
      const destination = destinationOf(input, `import-${import_id}`);
      const { tracker, pentestId } = await connect();
      const response = await tracker.send('GET /pentests/{pentest_id}/imports/{import_id}/download', {
        pentest_id: await pentestId(),
        import_id,
      });
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'imports undo',
    operands: '<id>',
    summary: 'Take back all that an import alone brought, with its file and evidence',
    options: {
      '--dry-run': 'Show what would go and stay, and change nothing',
      '--yes': 'Confirm (required)',
    },
    examples: ['7 --dry-run', '7 --yes'],
    async run(input, output, connect) {
      const [import_id, dry_run] = [idOf(input.operands[0], 'imports list'), input.flag('dry-run')];
      if (!dry_run && !input.flag('yes'))
        throw new UsageError('The file and its evidence go for good; preview with --dry-run, or add --yes');
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      const result = await tracker.call('DELETE /pentests/{pentest_id}/imports/{import_id}', {
        pentest_id,
        import_id,
        query: { dry_run },
      });
      output.result(result, ...describeUndo(result, pentest_id, dry_run));
      if (dry_run) output.note('A dry run: nothing was changed');
    },
  },
];
