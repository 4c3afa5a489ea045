import { Refusal } from '../../../core/refusal.ts';
import { attachmentHeaders, fileResponse } from '../../files/download.ts';
import { operation } from '../../operations/definition.ts';
import { pack } from '../word/archive.ts';
import { DOCX_TYPE } from '../word/markup.ts';
import { blockPlaceholders, loopPlaceholders, textPlaceholders } from '../word/placeholders.ts';
import { starterTemplate } from '../word/starter.ts';
import { type DefaultTemplate, defaultTemplateSchema, templateFields, type WordTemplate } from './schemas.ts';
import {
  addTemplate,
  deleteTemplate,
  findDefaultTemplate,
  findTemplateFile,
  replaceTemplate,
} from './service.ts';
import { stageTemplate } from './upload.ts';

function withPlaceholders(template: WordTemplate | null = null): DefaultTemplate {
  return {
    template,
    text_placeholders: [...textPlaceholders.keys()],
    block_placeholders: blockPlaceholders,
    loop_placeholders: loopPlaceholders(),
  };
}

export const defaultTemplateOperations = [
  operation({
    route: 'GET /org/report-template',
    summary: "Describe the organization's default Word template, and list the known placeholders",
    role: 'admin',
    reply: defaultTemplateSchema,
    handle: async ({ sql, caller }) => withPlaceholders(await findDefaultTemplate(sql, caller)),
  }),
  operation({
    route: 'PUT /org/report-template',
    summary: "Upload the organization's default Word template",
    role: 'admin',
    upload: { fields: templateFields },
    reply: defaultTemplateSchema,
    prepare: (call) => stageTemplate(call),
    handle: async ({ sql, caller, prepared }) => {
      const current = await findDefaultTemplate(sql, caller);
      const staged = { ...prepared, given: { name: prepared.name, is_default: true } };
      return withPlaceholders(
        await (current ? replaceTemplate(sql, caller, current.id, staged) : addTemplate(sql, caller, staged)),
      );
    },
  }),
  operation({
    route: 'DELETE /org/report-template',
    summary: 'Delete the default Word template, and so go back to the standard one',
    role: 'admin',
    handle: async ({ sql, caller }) => {
      const current = await findDefaultTemplate(sql, caller);
      if (current) await deleteTemplate(sql, caller, current.id, 'picked');
    },
  }),
  operation({
    route: 'GET /org/report-template/download',
    summary: "Download the organization's default Word template",
    role: 'admin',
    download: DOCX_TYPE,
    handle: async ({ sql, caller, host }) => {
      const file = await findTemplateFile(sql, sql`org_id = ${caller.org.id} and is_default`);
      if (!file) throw new Refusal('not_found', 'The organization has no template of its own as its default');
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
