import { test } from 'vitest';
import { standInTool } from '../../support/stand-in.ts';
import { useScanServer } from './scan-server.ts';

const MIB = 1024 * 1024;
const nmap = standInTool({ output: 'x'.repeat(2 * MIB) }).path;
const fixture = useScanServer({}, { settings: { max_import_bytes: MIB, scan: { nmap } } });

test('a tool that writes too much fails, with the limit in MiB', async () => {
  const scan = await (await fixture.engagement()).launch();
  await scan.reaches({ status: 'failed', tasks: [{ error: 'nmap wrote more than the limit of 1 MiB' }] });
});
