import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { contentFields, uploadOf } from './content.ts';
import { counts, number, optionalText, word } from './fields.ts';

export const importResult = view({ format: word, hosts: number, created: counts, updated: counts }, [
  'warnings',
]);

export const importTools = [
  tool({
    name: 'import_report',
    description:
      'Import a report of nmap (XML), masscan, naabu, subfinder, httpx, nuclei, nessus, burp, zap or openvas. It adds assets, ports, observations and draft findings, updates known ports, and never marks scope.',
    routes: ['POST /pentests/{pentest_id}/ingest'],
    writes: { destructive: true, idempotent: true },
    documentField: 'content',
    input: {
      ...contentFields,
      format: optionalText.describe("The scanner's name; detected when absent"),
      name: optionalText.describe('A name to keep the report under'),
    },
    output: importResult.schema.shape,
    run: async ({ format, name, ...given }, api) =>
      importResult.of(
        await api.call('POST /pentests/{pentest_id}/ingest', { upload: uploadOf(given, { format, name }) }),
      ),
  }),
];
