import { z } from 'zod';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { contentFields, possiblyEmpty, uploadOf } from './content.ts';
import { counts, number, optionalText, word } from './fields.ts';

export const importResult = view({ format: word, hosts: number, created: counts, updated: counts }, [
  'warnings',
]);

export const importTools = [
  tool({
    name: 'import_report',
    description:
      'Import a report of nmap (XML), masscan, naabu, subfinder, httpx, nuclei, nessus (XML, CSV), burp (XML), zap or openvas (XML, CSV). It adds assets, ports, observations and draft findings, updates known ports, and never marks scope.',
    routes: ['POST /pentests/{pentest_id}/ingest'],
    writes: { destructive: true, idempotent: true },
    documentField: 'content',
    input: {
      ...contentFields,
      content: possiblyEmpty.describe('Not a path. Empty, with format, for a run that found nothing'),
      format: optionalText.describe('Scanner; detected when absent'),
      name: optionalText.describe('File name'),
      dry_run: z.boolean().optional().describe('Only say what it would bring'),
    },
    output: { ...importResult.schema.shape, occurrences: counts.optional(), outcome: word.optional() },
    async run({ format, name, dry_run, ...given }, api) {
      const upload = uploadOf(given, { format, name });
      const reply = await api.call('POST /pentests/{pentest_id}/ingest', { upload, query: { dry_run } });
      return {
        ...(dry_run && { outcome: 'a dry run; nothing was stored' }),
        ...importResult.of(reply),
        occurrences: reply.occurrences,
      };
    },
  }),
];
