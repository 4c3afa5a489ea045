import { z } from 'zod';
import { evidencePrintings } from '../../vocabularies.ts';

export const pieceSchema = z
  .object({
    text: z
      .string()
      .nullable()
      .describe('As the report prints it: Markdown, or the plain text of a file. Null if it prints none'),
    form: z.enum(evidencePrintings).describe('How much of it prints'),
    secrets: z.int().describe('How many values in it count as secrets'),
    unmasked: z.boolean().describe('A person has chosen to print those'),
    etag: z.string().describe('For If-Match, so that what is unmasked is what was read'),
  })
  .meta({ id: 'PrintedPiece' });
export type Piece = z.output<typeof pieceSchema>;

export const maskingInput = z.strictObject({
  unmasked: z.boolean().describe('The client will read its secrets, until its text changes'),
});
