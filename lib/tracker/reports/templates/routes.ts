import { z } from 'zod';
import { flag } from '../../../formats/input/fields.ts';
import { fileResponse } from '../../files/download.ts';
import { operation } from '../../operations/definition.ts';
import { notFound } from '../../operations/resources.ts';
import { DOCX_TYPE } from '../word/markup.ts';
import { describeChoice, pickTemplate } from './choice.ts';
import {
  choiceInput,
  choiceSchema,
  newTemplateFields,
  templateChanges,
  templateFields,
  templateListSchema,
  templateSchema,
} from './schemas.ts';
import {
  addTemplate,
  deleteTemplate,
  findTemplateFile,
  listTemplates,
  replaceTemplate,
  updateTemplate,
} from './service.ts';
import { stageTemplate } from './upload.ts';

export const templateOperations = [
  operation({
    route: 'GET /org/report-templates',
    summary: "List the organization's Word templates, and the engagements that use each",
    role: 'admin',
    reply: templateListSchema,
    handle: async ({ sql, caller }) => ({ items: await listTemplates(sql, caller) }),
  }),
  operation({
    route: 'POST /org/report-templates',
    summary: 'Add a Word template',
    role: 'admin',
    upload: { fields: newTemplateFields },
    reply: templateSchema,
    status: 201,
    prepare: (call) => stageTemplate(call, newTemplateFields),
    handle: ({ sql, caller, prepared }) => addTemplate(sql, caller, prepared),
  }),
  operation({
    route: 'PUT /org/report-templates/{template_id}',
    summary: "Replace a Word template's file",
    role: 'admin',
    upload: { fields: templateFields },
    reply: templateSchema,
    prepare: (call) => stageTemplate(call),
    handle: ({ sql, caller, params, prepared }) => replaceTemplate(sql, caller, params.template_id, prepared),
  }),
  operation({
    route: 'PATCH /org/report-templates/{template_id}',
    summary: 'Rename a Word template, or make it the default',
    role: 'admin',
    body: templateChanges,
    reply: templateSchema,
    handle: ({ sql, caller, params, body }) => updateTemplate(sql, caller, params.template_id, body),
  }),
  operation({
    route: 'DELETE /org/report-templates/{template_id}',
    summary: 'Delete a Word template',
    role: 'admin',
    query: z.strictObject({
      force: flag().optional().describe('Even if engagements use it. They then follow the default'),
    }),
    handle: ({ sql, caller, params, query }) =>
      deleteTemplate(sql, caller, params.template_id, query.force ? 'none' : 'all'),
  }),
  operation({
    route: 'GET /org/report-templates/{template_id}/download',
    summary: 'Download a Word template',
    role: 'admin',
    download: DOCX_TYPE,
    handle: async ({ sql, params, host }) => {
      const file = await findTemplateFile(sql, sql`id = ${params.template_id}`);
      if (!file) throw notFound('template', params.template_id);
      return fileResponse(host.files, file);
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/report/template',
    summary: "Show an engagement's Word template, those that it may pick, and whether the server makes PDF",
    role: 'viewer',
    reply: choiceSchema,
    handle: (call) => describeChoice(call),
  }),
  operation({
    route: 'PUT /pentests/{pentest_id}/report/template',
    summary: "Pick an engagement's Word template",
    role: 'member',
    agents: false,
    body: choiceInput,
    reply: choiceSchema,
    handle: async (call) => {
      await pickTemplate(call.sql, call.caller, call.pentest.id, call.body);
      return describeChoice(call);
    },
  }),
];
