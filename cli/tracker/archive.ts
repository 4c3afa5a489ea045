import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import process from 'node:process';
import type { ReplyOf } from '../../lib/client/tracker.ts';
import { webStreamOf } from '../../lib/core/streams.ts';
import type { Command } from '../terminal/command.ts';
import { explainFile, UsageError } from '../terminal/failure.ts';
import { replaceFile } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf, downloadOptions } from './download.ts';
import type { Workspace } from './workspace.ts';

async function* counting(
  chunks: AsyncIterable<Uint8Array>,
  onBytes: (total: number) => void,
): AsyncGenerator<Uint8Array> {
  let total = 0;
  for await (const chunk of chunks) {
    total += chunk.length;
    onBytes(total);
    yield chunk;
  }
}

async function* downloaded({ body }: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* body ?? [];
  } catch {
    throw new Error("The export broke off. Unless the network failed, the server's log says why");
  }
}

/** Undefined for standard input and pipes. */
async function sizeOf(file: string): Promise<number | undefined> {
  if (file === '-') return undefined;
  const found = await stat(file).catch(explainFile('read', file));
  if (found.isDirectory()) throw new Error(`Cannot read ${file}: it is a folder. Give the .tar.gz file`);
  return found.isFile() ? found.size : undefined;
}

export const archiveCommands: Command<Workspace>[] = [
  {
    name: 'pentest export',
    operands: '<id|code>',
    summary: 'Save everything in an engagement as one archive',
    options: {
      ...downloadOptions('engagement-ID.parapet.tar.gz'),
      '--allow-missing-files': 'Export it although the file store has lost some of its files',
    },
    examples: ['ACME -o acme.tar.gz'],
    async run(input, output, connect) {
      const { tracker } = await connect();
      const pentest = await tracker.findPentest(input.operands[0] ?? '');
      const { file, force } = destinationOf(input, `engagement-${pentest.id}.parapet.tar.gz`);
      if (file === '-' && process.stdout.isTTY)
        throw new UsageError('An archive is not text; write it to a file, or pipe it');
      if (file !== '-' && !force && existsSync(file))
        throw new Error(`${file} exists; add --force to replace it`);
      const response = await tracker.send('GET /pentests/{pentest_id}/export', {
        pentest_id: pentest.id,
        query: { allow_missing_files: input.flag('allow-missing-files') || undefined },
      });
      const expected = Number(response.headers.get('Content-Length')) || undefined;
      let size = 0;
      const chunks = counting(downloaded(response), (total) => {
        size = total;
        output.progress('Downloading', 'byte', total, expected);
      });
      if (file === '-') return output.document(chunks);
      await replaceFile(file, chunks, { mode: 0o600 });
      output.result({ file, size }, `Wrote ${counted(size, 'byte')} to ${file}`);
    },
  },
  {
    name: 'pentest import',
    operands: '<file>',
    summary: 'Load an exported engagement into the organization, with its scans paused',
    options: { '--code <code>': "Its code here (default: the archive's, with a number if that is taken)" },
    examples: ['acme.tar.gz'],
    async run(input, output, connect) {
      const [file = ''] = input.operands;
      const size = await sizeOf(file);
      const { tracker } = await connect();
      const chunks = counting(file === '-' ? process.stdin : createReadStream(file), (total) =>
        output.progress('Uploading', 'byte', total, size),
      );
      const pentest = await tracker.http.call<ReplyOf<'POST /pentests/import'>>(
        'POST',
        '/api/v1/pentests/import',
        {
          query: { code: input.text('code') },
          body: webStreamOf(chunks),
          headers: {
            'Content-Type': 'application/gzip',
            ...(size !== undefined && { 'Content-Length': String(size) }),
          },
          isLarge: true,
        },
      );
      output.result(pentest, `Imported engagement ${pentest.id}, ${pentest.code}`);
      for (const note of pentest.notes) output.note(note);
    },
  },
];
