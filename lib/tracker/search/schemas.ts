import { z } from 'zod';
import { text, word } from '../../formats/input/fields.ts';
import { commaList, listQuery } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { searchMatches } from '../vocabularies.ts';
import { hitTypes } from './sources.ts';

export const hitSchema = z
  .object({
    type: z.enum(hitTypes),
    id: z.int(),
    pentest_id: z.int(),
    asset_id: z.int().nullable(),
    title: z.string(),
    snippet: z.string(),
    match: z.enum(searchMatches).describe('With `host`, it is what the URL or `host:port` leads to'),
  })
  .meta({ id: 'SearchHit' });
export type Hit = z.output<typeof hitSchema>;

export const searchQuery = listQuery.extend({
  q: text(500).trim().min(1),
  type: commaList(word(hitTypes)),
  pentest_id: idOf('pentest').optional(),
});
export type SearchQuery = z.output<typeof searchQuery>;
