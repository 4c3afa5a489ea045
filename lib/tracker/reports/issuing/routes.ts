import { BYTES_TYPE, fileResponse } from '../../files/download.ts';
import { operation } from '../../operations/definition.ts';
import { listQuery, pageOf } from '../../operations/lists.ts';
import { issueReport, prepareReport } from './issue.ts';
import { downloadQuery, issuedReportSchema, issueInput } from './schemas.ts';
import { findIssuedFile, listReports, requireOriginalInSight } from './service.ts';

export const issuingOperations = [
  operation({
    route: 'POST /pentests/{pentest_id}/reports',
    summary: 'Issue a version of the report and keep its files, unless a check stands',
    role: 'member',
    agents: false,
    body: issueInput,
    reply: issuedReportSchema,
    status: 201,
    prepare: (call) => prepareReport({ ...call, sql: call.db }),
    handle: (call) => issueReport(call, call.prepared),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/reports',
    summary: 'List the issued versions of the report, newest first',
    role: 'viewer',
    query: listQuery,
    reply: pageOf(issuedReportSchema),
    handle: ({ sql, caller, pentest, query }) => listReports(sql, caller, pentest.id, query),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/reports/{report_id}/download',
    summary: 'Download a file of an issued report, exactly as it was issued',
    role: 'viewer',
    // A retest's report shows its original, which a key for one engagement may not see.
    agents: false,
    query: downloadQuery,
    download: BYTES_TYPE,
    async handle({ sql, host, caller, pentest, params, query: { format } }) {
      // The remediation list holds only the retest's own findings.
      if (format !== 'xlsx' && format !== 'csv') await requireOriginalInSight(sql, caller, pentest);
      return fileResponse(host.files, await findIssuedFile(sql, params.report_id, format));
    },
  }),
];
