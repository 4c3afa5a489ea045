import { compressible } from '../../http/compression.ts';
import { attachmentHeaders } from '../files/download.ts';
import { operation } from '../operations/definition.ts';
import { CONTENT_POLICY, renderHtml } from './html/page.ts';
import { loadReport } from './load.ts';

export const reportOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/report.html',
    summary: "Download an engagement's report as one HTML file",
    role: 'viewer',
    download: 'text/html',
    heavy: true,
    handle: async (call) => {
      const report = await loadReport(call);
      return compressible(renderHtml(report), {
        headers: {
          ...attachmentHeaders(`${report.fileName}.html`, 'text/html; charset=utf-8'),
          'Content-Security-Policy': `${CONTENT_POLICY}; sandbox`,
        },
      });
    },
  }),
];
