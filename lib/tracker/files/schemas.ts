import { z } from 'zod';
import { flag, text, word } from '../../formats/input/fields.ts';
import { converted, timestamp } from '../operations/fields.ts';
import { listQuery, searchText, sortBy } from '../operations/lists.ts';
import { fileEncodings } from './encodings.ts';
import { canonicalPath, MAX_PATH_BYTES } from './paths.ts';

/** The most that `read` and `write` carry as JSON. */
export const MAX_TEXT_BYTES = 32 * 1024 * 1024;

const entryTypes = ['file', 'folder'] as const;

const folderPath = converted(z.string().max(2 * MAX_PATH_BYTES), canonicalPath);
const entryPath = folderPath.refine((path) => path !== '', 'must name a file or folder below the top folder');

export const entrySchema = z
  .object({
    name: z.string(),
    path: z.string(),
    type: z.enum(entryTypes),
    size: z.int(),
    modified_at: timestamp,
  })
  .meta({ id: 'FileEntry' });
export type FileEntry = z.output<typeof entrySchema>;

export const folderQuery = listQuery.extend({
  path: folderPath.optional(),
  recursive: flag().optional(),
  q: searchText,
  type: word(entryTypes).optional(),
  sort: sortBy(['type', 'name', 'path', 'size', 'modified_at'], 'type'),
});
export type FolderQuery = z.output<typeof folderQuery>;

export const onePath = z.strictObject({ path: entryPath });
export const anyFolder = z.strictObject({ path: folderPath.nullish() });

export const uploadFields = z.strictObject({
  dir: folderPath.optional(),
  name: entryPath.refine((name) => !name.includes('/'), 'must be one name; put folders in dir').optional(),
  overwrite: flag().optional(),
});

export const moveInput = onePath.extend({
  new_path: entryPath,
  overwrite: flag().optional().describe('Lets a file replace a file'),
});
export type Move = z.output<typeof moveInput>;

export const textFileInput = onePath.extend({
  content: text(MAX_TEXT_BYTES),
  encoding: word(fileEncodings).optional().describe('The default is utf-8'),
});
export const textFileSchema = z.object({
  path: z.string(),
  content: z.string(),
  encoding: z.enum(fileEncodings),
});
export type TextContent = Omit<z.output<typeof textFileSchema>, 'path'>;

export const revealedSchema = z.object({ path: z.string(), files: z.int() });
export type Revealed = z.output<typeof revealedSchema>;
