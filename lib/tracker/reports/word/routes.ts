import { Refusal } from '../../../core/refusal.ts';
import { attachmentHeaders, fileResponse } from '../../files/download.ts';
import { operation } from '../../operations/definition.ts';
import { pack } from './archive.ts';
import { DOCX_TYPE } from './markup.ts';
import {
  deleteTemplate,
  describeTemplate,
  findTemplateFile,
  saveTemplate,
  stageTemplate,
  templateFields,
  templateSchema,
} from './service.ts';
import { starterTemplate } from './starter.ts';

export const wordOperations = [
  operation({
    route: 'GET /org/report-template',
    summary: "Describe the organization's Word template, and list the known placeholders",
    role: 'admin',
    reply: templateSchema,
    handle: ({ sql, caller }) => describeTemplate(sql, caller.org.id),
  }),
  operation({
    route: 'PUT /org/report-template',
    summary: "Upload the organization's Word template",
    role: 'admin',
    upload: { fields: templateFields },
    reply: templateSchema,
    prepare: (call) => stageTemplate(call),
    handle: async ({ sql, caller, prepared }) => {
      await saveTemplate(sql, caller.org.id, prepared);
      return describeTemplate(sql, caller.org.id);
    },
  }),
  operation({
    route: 'DELETE /org/report-template',
    summary: 'Go back to the standard Word template',
    role: 'admin',
    handle: ({ sql, caller }) => deleteTemplate(sql, caller.org.id),
  }),
  operation({
    route: 'GET /org/report-template/download',
    summary: "Download the organization's Word template",
    role: 'admin',
    download: DOCX_TYPE,
    handle: async ({ sql, caller, host }) => {
      const file = await findTemplateFile(sql, caller.org.id);
      if (!file) throw new Refusal('not_found', 'The organization has no template of its own');
      return fileResponse(host.files, file);
    },
  }),
  operation({
    route: 'GET /org/report-template/starter',
    summary: 'Download the standard Word template, to start your own from',
    role: 'admin',
    download: DOCX_TYPE,
    handle: async () =>
      new Response(await pack(starterTemplate()), {
        headers: attachmentHeaders('starter-template.docx', DOCX_TYPE),
      }),
  }),
];
