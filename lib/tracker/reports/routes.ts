import { Refusal } from '../../core/refusal.ts';
import { compressible } from '../../http/compression.ts';
import { documents } from '../../http/work-queues.ts';
import { attachmentHeaders } from '../files/download.ts';
import { requesterOf } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { fileNameOf, htmlOf, withDraft, wordOf } from './draft.ts';
import { CONTENT_POLICY } from './html/page.ts';
import { PDF_TYPE, pdfOf, pdfProblem } from './pdf/convert.ts';
import { DOCX_TYPE } from './word/markup.ts';

export const reportOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/report.html',
    summary: "Download an engagement's report as one HTML file",
    role: 'viewer',
    download: 'text/html',
    heavy: true,
    handle: async (call) => {
      const html = await withDraft(call, (draft) => htmlOf(call, draft));
      return compressible(html.stream(), {
        headers: {
          ...attachmentHeaders(`${fileNameOf(call.pentest)}.html`, 'text/html; charset=utf-8'),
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
      const [docx] = await withDraft(call, (draft) => wordOf(call, draft, 'whole'));
      return new Response(docx.stream(), {
        headers: {
          ...attachmentHeaders(`${fileNameOf(call.pentest)}.docx`, DOCX_TYPE),
          'Content-Length': String(docx.size),
        },
      });
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/report.pdf',
    summary: "Download an engagement's Word report as a PDF. The server needs LibreOffice",
    role: 'viewer',
    download: PDF_TYPE,
    // Not `heavy`, so that other reports need not wait for LibreOffice.
    prepare: async ({ db, ...call }) => {
      const requester = requesterOf(call);
      const problem = await pdfProblem(call.host);
      if (problem) throw new Refusal('unavailable', problem);
      const pdf = await pdfOf({ ...call.host, db }, requester, async () => {
        const [docx] = await documents.take(db, requester, () =>
          withDraft({ ...call, sql: db }, (draft) => wordOf(call, draft, 'unlinked')),
        );
        return docx;
      });
      if (!pdf) throw new Refusal('unavailable', 'LibreOffice has just been removed from the server');
      return new Response(pdf, { headers: attachmentHeaders(`${fileNameOf(call.pentest)}.pdf`, PDF_TYPE) });
    },
    handle: async ({ prepared }) => prepared,
  }),
];
