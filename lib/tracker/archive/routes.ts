import { z } from 'zod';
import { transaction } from '../../db/transaction.ts';
import { flag } from '../../formats/input/fields.ts';
import { recordChange } from '../audit/record.ts';
import { pentestChanges } from '../engagements/schemas.ts';
import { requesterOf } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { pentestSchema } from '../operations/pentest.ts';
import { requireOriginalInSight } from '../reports/issuing/service.ts';
import { exportReply } from './export/reply.ts';
import { ARCHIVE_TYPE, archivesOf } from './format.ts';
import { receiveArchive } from './import/receive.ts';
import { importEngagement } from './import/service.ts';

const EXPORT = {
  route: 'GET /pentests/{pentest_id}/export',
  summary: 'Export an engagement as one archive',
} as const;

// Both are for admins: an archive holds audit entries, and an import adds fields and a template.
export const archiveOperations = [
  operation({
    ...EXPORT,
    role: 'admin',
    agents: false,
    query: z.strictObject({
      allow_missing_files: flag().optional().describe('Exports it although the file store has lost some'),
    }),
    download: ARCHIVE_TYPE,
    async prepare({ db, host, caller, pentest, query, request, peer }) {
      const issued = await db`select from tracker_reports where pentest_id = ${pentest.id} limit 1`;
      if (issued.length > 0) await requireOriginalInSight(db, caller, pentest);
      // It changes nothing, but it takes everything away, so it is logged as a change is.
      const onRead = (): Promise<void> =>
        transaction(db, (sql) =>
          recordChange(sql, {
            orgId: caller.org.id,
            pentestId: pentest.id,
            actor: caller,
            address: peer.address,
            action: EXPORT.route,
            summary: EXPORT.summary,
            path: new URL(request.url).pathname,
            input: query,
            reply: { code: pentest.code },
          }),
        );
      const allowMissingFiles = query.allow_missing_files ?? false;
      const source = {
        db,
        files: host.files,
        archives: archivesOf(host),
        orgId: caller.org.id,
        pentestId: pentest.id,
      };
      const requester = requesterOf({ caller, request });
      return exportReply({ ...source, allowMissingFiles, onRead }, requester, pentest.code, host.logger);
    },
    handle: async ({ prepared }) => prepared,
  }),
  operation({
    route: 'POST /pentests/import',
    summary: 'Import an exported engagement',
    role: 'admin',
    query: z.strictObject({
      code: pentestChanges.shape.code.describe(
        "The default is the archive's, with a number if that is taken",
      ),
    }),
    bareUpload: ARCHIVE_TYPE,
    reply: pentestSchema
      .extend({ notes: z.array(z.string()).describe('What differs from the archive, or was added for it') })
      .meta({ id: 'ImportedPentest' }),
    status: 201,
    creates: 'pentest',
    prepare: (call) => receiveArchive(call),
    handle: ({ sql, host, caller, query, prepared }) =>
      importEngagement(sql, archivesOf(host), caller, prepared, query.code),
  }),
];
