import { z } from 'zod';
import { line, word } from '../../../formats/input/fields.ts';
import { timestamp } from '../../operations/fields.ts';
import { issuedFormats, reportCheckKinds } from '../../vocabularies.ts';
import { waiverFields } from '../checks/schemas.ts';

export const issueInput = z.strictObject({
  version: line(64).describe('Such as 1.0. It is printed on the cover, and used once in an engagement'),
  pdf: z.boolean().default(true).describe('Keep a PDF too, if the server has LibreOffice'),
});
export type IssueInput = z.output<typeof issueInput>;

const issuedFileSchema = z.object({
  format: z.enum(issuedFormats).describe('xlsx and csv are the remediation list'),
  name: z.string(),
  size: z.int(),
  sha256: z.string(),
});
export type IssuedFile = z.output<typeof issuedFileSchema>;

export const issuedReportSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    version: z.string(),
    issued_by: z.string(),
    issued_at: timestamp,
    files: z.array(issuedFileSchema),
    waivers: z
      .array(z.object({ kind: z.enum(reportCheckKinds), place: z.string(), ...waiverFields }))
      .describe('The checks that were waived then'),
  })
  .meta({ id: 'IssuedReport' });
export type IssuedReport = z.output<typeof issuedReportSchema>;

export const downloadQuery = z.strictObject({ format: word(issuedFormats).default('docx') });
