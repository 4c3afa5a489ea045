import { z } from 'zod';
import { integer, line, text, word } from '../../formats/input/fields.ts';
import { CLIENT_READS } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { phaseStatuses } from '../vocabularies.ts';

const MAX_NAME_LENGTH = 200;
const MAX_NOTES_LENGTH = 20_000;
const MAX_POSITION = 10_000;

export const phaseSchema = z
  .object({
    id: z.int(),
    name: z.string(),
    position: z.int(),
    status: z.enum(phaseStatuses),
    notes: z.string().nullable(),
  })
  .meta({ id: 'Phase' });
export type Phase = z.output<typeof phaseSchema>;

export const phaseChanges = z
  .strictObject({
    name: line(MAX_NAME_LENGTH).describe(CLIENT_READS),
    position: integer(0, MAX_POSITION),
    status: word(phaseStatuses),
    notes: text(MAX_NOTES_LENGTH).nullable(),
  })
  .partial();
export type PhaseChanges = z.output<typeof phaseChanges>;

export const phaseInput = phaseChanges.required({ name: true });
export type PhaseInput = z.output<typeof phaseInput>;

export const phaseQuery = listQuery.extend({
  q: searchText,
  status: commaList(word(phaseStatuses)),
  sort: sortBy(['position', 'name', 'id'], 'position'),
});
export type PhaseQuery = z.output<typeof phaseQuery>;
