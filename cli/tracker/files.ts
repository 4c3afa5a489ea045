import { ApiError } from '../../lib/client/http.ts';
import type { TrackerClient } from '../../lib/client/tracker.ts';
import type { FileEntry } from '../../lib/tracker/files/schemas.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { counted } from '../terminal/text.ts';
import { findAsset } from './assets.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { collect } from './listing.ts';
import { checkUploads, chosenName, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

const ASSET = { '--asset <asset>': "Use this asset's files, by its id, name or address" };

interface Tree {
  tracker: TrackerClient;
  base: '/pentests/{pentest_id}' | '/assets/{asset_id}';
  ids: { pentest_id: number; asset_id: number };
}

async function openTree(input: Input, connect: () => Promise<Workspace>): Promise<Tree> {
  const typed = input.text('asset');
  const workspace = await connect();
  const { tracker } = workspace;
  if (typed === undefined)
    return {
      tracker,
      base: '/pentests/{pentest_id}',
      ids: { pentest_id: await workspace.pentestId(), asset_id: 0 },
    };
  const asset = await findAsset(workspace, typed);
  return { tracker, base: '/assets/{asset_id}', ids: { pentest_id: asset.pentest_id, asset_id: asset.id } };
}

function suggestForce(error: unknown): never {
  if (error instanceof ApiError) error.message = error.message.replace('set overwrite', 'add --force');
  throw error;
}

function lastName(path: string): string | undefined {
  return path.split(/[\\/]/).findLast((name) => name !== '' && name !== '.');
}

export const fileCommands: Command<Workspace>[] = [
  {
    name: 'file list',
    operands: '[folder]',
    summary: 'List stored files',
    options: {
      ...ASSET,
      '-r, --recursive': 'Include subfolders',
      '-q, --search <text>': 'Only names with this',
    },
    examples: ['', 'evidence --recursive', '--asset 192.0.2.10'],
    async run(input, output, connect) {
      const query = { path: input.operands[0], recursive: input.flag('recursive'), q: input.text('search') };
      const { tracker, base, ids } = await openTree(input, connect);
      output.table('file', await collect(tracker.items(`GET ${base}/files`, { ...ids, query })), {
        PATH: (entry) => entry.path,
        TYPE: (entry) => entry.type,
        SIZE: (entry) => entry.size,
        MODIFIED: (entry) => entry.modified_at,
      });
    },
  },
  {
    name: 'file upload',
    operands: '<...files>',
    summary: 'Store files; - is standard input',
    options: {
      ...ASSET,
      '--dir <folder>': 'The folder to store them in, which is made if missing',
      '--name <name>': 'Store one file under this name',
      '--force': 'Replace a stored file of the same name',
    },
    examples: ['login.png --dir evidence/web', '- --name notes.md --asset 192.0.2.10 < notes.md'],
    async run(input, output, connect) {
      const files = input.operands;
      const name = chosenName(input, files);
      const query = { dir: input.text('dir'), overwrite: input.flag('force') };
      await checkUploads(files);
      const { tracker, base, ids } = await openTree(input, connect);
      const entries: FileEntry[] = [];
      for (const file of files) {
        const upload = await uploadOf(file, output, { name });
        const entry = await tracker
          .call(`POST ${base}/files/upload`, { ...ids, query, ...upload })
          .catch(suggestForce);
        entries.push(entry);
        if (!output.json) output.lines([`Stored ${entry.path} (${counted(entry.size, 'byte')})`]);
      }
      output.result(entries);
    },
  },
  {
    name: 'file download',
    operands: '<path>',
    summary: 'Download a stored file, or a folder as a zip',
    options: {
      ...ASSET,
      '--zip': 'The path is a folder; / is the top one',
      ...downloadOptions('its name, in this folder'),
    },
    examples: ['evidence/web/login.png', 'notes.md --asset 192.0.2.10 -o -', 'evidence --zip'],
    async run(input, output, connect) {
      const [path = ''] = input.operands;
      const asZip = input.flag('zip');
      const name = `${lastName(path) ?? 'files'}${asZip ? '.zip' : ''}`;
      const destination = destinationOf(input, name === '-' ? './-' : name);
      const { tracker, base, ids } = await openTree(input, connect);
      const response = await tracker
        .send(`GET ${base}/files/${asZip ? 'zip' : 'download'}`, { ...ids, query: { path } })
        .catch((error) => {
          if (error instanceof ApiError && /(not a file|top folder)$/.test(error.message))
            error.message += '; add --zip to download a folder';
          throw error;
        });
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'file move',
    operands: '<path> <new-path>',
    summary: 'Rename or move a stored file or folder; a new path that ends in / keeps the name',
    options: { ...ASSET, '--force': 'Replace a stored file of the same name' },
    examples: ['notes.md day-1.md', 'login.png evidence/web/'],
    async run(input, output, connect) {
      const [path = '', target = ''] = input.operands;
      const new_path = /[\\/]$/.test(target) ? target + (lastName(path) ?? '') : target;
      const body = { path, new_path, overwrite: input.flag('force') };
      const { tracker, base, ids } = await openTree(input, connect);
      const entry = await tracker.call(`POST ${base}/files/move`, { ...ids, body }).catch(suggestForce);
      output.result(entry, `Moved ${path} to ${entry.path}`);
    },
  },
  {
    name: 'file delete',
    operands: '<path>',
    summary: 'Delete a stored file, or a folder with all it holds',
    options: { ...ASSET, '--yes': 'Confirm (required)' },
    examples: ['evidence/web/login.png --yes'],
    async run(input, output, connect) {
      const [path = ''] = input.operands;
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      const { tracker, base, ids } = await openTree(input, connect);
      await tracker.call(`DELETE ${base}/files`, { ...ids, query: { path } });
      output.result({ path }, `Deleted ${path}`);
    },
  },
];
