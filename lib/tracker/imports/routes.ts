import { z } from 'zod';
import { BYTES_TYPE } from '../files/download.ts';
import { authorOf } from '../findings/author.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { attachNmapScan, getNmapScan, NMAP_FORMATS, prepareNmapScan } from './nmap-scans.ts';
import { listImports, originalResponse } from './originals.ts';
import { readReportUpload, uploadFields } from './read/upload.ts';
import {
  attachedNmapScanSchema,
  dryRunField,
  importQuery,
  importResultSchema,
  keptImportSchema,
  nmapScanSchema,
  undoResultSchema,
} from './schemas.ts';
import { prepareImport, storeImport } from './service.ts';
import { undoImport } from './undo/service.ts';
import { readEarlierFiles } from './undo/untraced-reading.ts';

export const importOperations = [
  operation({
    route: 'POST /pentests/{pentest_id}/ingest',
    summary: "Import a scanner's report",
    role: 'member',
    query: uploadFields.extend(dryRunField),
    upload: { fields: uploadFields, orBare: true },
    reply: importResultSchema,
    prepare: async ({ request, host, query, stageFile }) =>
      prepareImport({ ...query, ...(await readReportUpload({ request, host })) }, stageFile),
    async handle({ sql, pentest, caller, query, prepared }) {
      const { result } = await storeImport(sql, pentest.id, authorOf(caller), prepared);
      return query.dry_run ? { ...result, import_id: undefined } : result;
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/imports',
    summary: "List the imported reports and scans' outputs, with what each brought",
    role: 'viewer',
    query: importQuery,
    reply: pageOf(keptImportSchema),
    handle: ({ sql, pentest, query }) => listImports(sql, pentest.id, query),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/imports/{import_id}',
    summary: 'Undo an import',
    role: 'member',
    agents: false,
    query: z.strictObject(dryRunField),
    reply: undoResultSchema,
    prepare: ({ db, host, pentest, params }) =>
      readEarlierFiles(db, host.files, pentest.id, params.import_id),
    handle: ({ sql, caller, pentest, params, prepared }) =>
      undoImport(sql, caller, pentest.id, params.import_id, prepared),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/imports/{import_id}/download',
    summary: 'Download an imported report as it was sent',
    role: 'viewer',
    download: BYTES_TYPE,
    handle: async ({ sql, host, params }) => originalResponse(sql, host.files, params.import_id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/nmap',
    summary: 'List the raw nmap scans',
    role: 'viewer',
    query: importQuery.omit({ format: true, origin: true }),
    reply: pageOf(keptImportSchema),
    handle: ({ sql, pentest, query }) =>
      listImports(sql, pentest.id, { ...query, format: NMAP_FORMATS, origin: 'upload' }),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/nmap',
    summary: "Keep nmap's raw output, and import it if it is XML",
    role: 'member',
    query: uploadFields,
    upload: { fields: uploadFields, orBare: true },
    reply: attachedNmapScanSchema,
    status: 201,
    prepare: async ({ request, host, query, stageFile }) =>
      prepareNmapScan({ ...query, ...(await readReportUpload({ request, host })) }, stageFile),
    handle: ({ sql, pentest, caller, prepared }) =>
      attachNmapScan(sql, pentest.id, authorOf(caller), prepared),
  }),
  operation({
    route: 'GET /nmap/{nmap_id}',
    summary: 'Get an nmap scan with its raw output',
    role: 'viewer',
    reply: nmapScanSchema,
    heavy: true,
    handle: ({ sql, host, params }) => getNmapScan(sql, host.files, params.nmap_id),
  }),
];
