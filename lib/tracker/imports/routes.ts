import { operation } from '../operations/definition.ts';
import { importResultSchema } from './schemas.ts';
import { prepareImport, storeImport } from './service.ts';
import { readReportUpload, uploadFields } from './upload.ts';

export const importOperations = [
  operation({
    route: 'POST /pentests/{pentest_id}/ingest',
    summary: "Import a scanner's report",
    role: 'member',
    query: uploadFields,
    upload: { fields: uploadFields, orBare: true },
    reply: importResultSchema,
    prepare: async ({ request, host, query, stageFile }) => {
      const limit = { bytes: host.settings.max_import_bytes, setting: 'max_import_bytes' };
      return prepareImport({ ...query, ...(await readReportUpload(request, limit)) }, stageFile);
    },
    handle: ({ sql, pentest, caller, prepared }) =>
      storeImport(sql, pentest.id, caller.user.username, prepared),
  }),
];
