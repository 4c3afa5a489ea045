import { mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { portableHasher } from '../../lib/platform/password-hasher.ts';
import { DiskFiles } from '../../runtimes/adapters/disk-files.ts';
import { createLogger } from '../../runtimes/adapters/logger.ts';
import { nativeHasher } from '../../runtimes/adapters/scrypt.ts';
import { storedSecret } from '../../runtimes/system/data-dir.ts';
import { scratchFolder } from '../support/server.ts';

afterEach(() => vi.restoreAllMocks());

describe('files on disk', () => {
  const streamOf = (content: BlobPart) => new Blob([content]).stream();
  const filesIn = (root: string) =>
    readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

  test('come back as they went in, under any key, until deleted', async () => {
    const home = scratchFolder();
    const files = new DiskFiles(join(home, 'data/files'));
    const keys = ['a', 'A', '../../outside', '', 'x'.repeat(1000)];
    for (const key of keys) await files.put(key, streamOf(key.repeat(700)));
    for (const key of keys) expect(await new Response(await files.get(key)).text()).toBe(key.repeat(700));
    expect(filesIn(join(home, 'data/files'))).toHaveLength(keys.length);
    expect(statSync(join(home, 'data')).mode & 0o777).toBe(0o700);

    await files.delete('a');
    await files.delete('a');
    expect(await files.get('a')).toBeUndefined();
  });

  test('a failed upload leaves nothing', async () => {
    const root = scratchFolder();
    const broken = new ReadableStream({
      start: (controller) => controller.enqueue(new Uint8Array(10)),
      pull: (controller) => controller.error(new Error('cut off')),
    });
    await expect(new DiskFiles(root).put('key', broken)).rejects.toThrow('cut off');
    expect(filesIn(root)).toEqual([]);
  });

  test('old drafts are removed and fresh ones kept', async () => {
    const drafts = join(scratchFolder(), 'drafts');
    mkdirSync(drafts);
    for (const name of ['old', 'fresh']) writeFileSync(join(drafts, name), '');
    utimesSync(join(drafts, 'old'), 0, 0);
    await new DiskFiles(join(drafts, '..')).removeAbandonedDrafts();
    expect(readdirSync(drafts)).toEqual(['fresh']);
  });
});

test('servers that start together keep one secret', async () => {
  const dataDir = join(scratchFolder(), 'data');
  const secrets = await Promise.all([1, 2, 3].map(() => storedSecret(dataDir)));
  expect([...new Set(secrets)]).toEqual([expect.stringMatching(/^\w{64}$/)]);
});

test('native scrypt agrees with the portable one at the real cost', async () => {
  const input = [Buffer.from('pässword'), Buffer.from('salt'), { N: 32768, r: 8, p: 1, dkLen: 64 }] as const;
  expect([...(await nativeHasher.scrypt(...input))]).toEqual([...(await portableHasher.scrypt(...input))]);
});

describe('the log', () => {
  function logged(environment: Record<string, string>, fields = {}) {
    const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const logger = createLogger(environment);
    for (const level of ['error', 'warn', 'info', 'debug'] as const) logger[level]('message', fields);
    return write.mock.calls.map(([line]) => String(line));
  }

  test.each([
    [{}, 'INFO'],
    [{ RUST_LOG: 'WARN' }, 'WARN'],
    [{ RUST_LOG: 'trace' }, 'DEBUG'],
    [{ RUST_LOG: 'parapet=debug,info' }, 'DEBUG'],
    [{ RUST_LOG: 'debug, taxii_server=error' }, 'ERROR'],
    [{ RUST_LOG: 'hyper=trace' }, 'INFO'],
    [{ RUST_LOG: 'debug', SVC_LOG: 'error' }, 'ERROR'],
    [{ RUST_LOG: 'debug', SVC_LOG: '' }, 'DEBUG'],
    [{ SVC_LOG: 'off' }, undefined],
  ])('%j goes down to %s', (environment, lowest) => {
    expect(logged(environment).at(-1)?.split(' ')[1]).toBe(lowest);
  });

  test("keeps a caller's text on its line", () => {
    const [line] = logged({}, { name: 'a"\nERROR \u001b\u009b\u2028', count: 2, absent: undefined });
    expect(line.slice(25)).toBe('ERROR message name="a\\"\\nERROR \\u001b\\u009b\\u2028" count=2\n');
  });
});
