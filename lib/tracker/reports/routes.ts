import { compressible } from '../../http/compression.ts';
import { attachmentHeaders } from '../files/download.ts';
import { operation } from '../operations/definition.ts';
import { draftReport, htmlOf, wordOf } from './draft.ts';
import { CONTENT_POLICY } from './html/page.ts';
import { DOCX_TYPE } from './word/markup.ts';

export const reportOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/report.html',
    summary: "Download an engagement's report as one HTML file",
    role: 'viewer',
    download: 'text/html',
    heavy: true,
    handle: async (call) => {
      const draft = await draftReport(call);
      return compressible(htmlOf(draft), {
        headers: {
          ...attachmentHeaders(`${draft.fileName}.html`, 'text/html; charset=utf-8'),
          'Content-Security-Policy': `${CONTENT_POLICY}; sandbox`,
        },
      });
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/report.docx',
    summary: "Download an engagement's report as a Word document",
    role: 'viewer',
    download: DOCX_TYPE,
    heavy: true,
    handle: async (call) => {
      const draft = await draftReport(call);
      return new Response(await wordOf(draft), {
        headers: attachmentHeaders(`${draft.fileName}.docx`, DOCX_TYPE),
      });
    },
  }),
];
