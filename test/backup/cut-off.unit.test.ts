import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { requestBackup } from '../../runtimes/commands/backup-route.ts';

test('a server that ends amid a backup is named as the cause', async () => {
  const body = new ReadableStream({ pull: (controller) => controller.error(new Error('aborted')) });
  const archive = await requestBackup(async () => new Response(body), false, '/backups');
  await expect(buffer(archive)).rejects.toThrow('the running server stopped');
});
