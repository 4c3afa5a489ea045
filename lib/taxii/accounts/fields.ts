import { z } from 'zod';
import { line, text, word } from '../../formats/input/fields.ts';
import { toInstant } from '../../formats/text/timestamp.ts';
import { TLP_NAMES, tlpNameOf } from '../tlp/levels.ts';
import { asUuid } from '../uuid.ts';
import { isKey } from './keys.ts';
import { RIGHTS } from './permissions.ts';

/** The widths of OpenTAXII's columns. */
export const MAX_TITLE_LENGTH = 100;
export const MAX_USERNAME_LENGTH = 256;
export const MAX_COLLECTION_NAME_LENGTH = 300;
export const MAX_DESCRIPTION_LENGTH = 10_000;
const MAX_PASSWORD_LENGTH = 1024;

/** What API roots and collections both have. */
export const commonFields = {
  id: z
    .string()
    .refine((value) => asUuid(value) !== null, 'must be a UUID')
    .toLowerCase()
    .optional(),
  title: line(MAX_TITLE_LENGTH),
  description: text(MAX_DESCRIPTION_LENGTH).nullish(),
};

export const username = line(MAX_USERNAME_LENGTH).refine(
  (value) => !value.includes(':'),
  'must not contain a colon, which Basic authentication cannot carry',
);

export const password = text(MAX_PASSWORD_LENGTH)
  .min(1)
  .refine((value) => !isKey(value), 'must not have the form of a key');

/** Null lifts the limit. */
export const maxTlp = z
  .string()
  .transform((value) => tlpNameOf(value) ?? value)
  .pipe(z.enum(TLP_NAMES))
  .nullable();

export const collectionKey = text(MAX_COLLECTION_NAME_LENGTH);

export const rights = z.array(word(RIGHTS));

export const permissions = z.record(
  collectionKey,
  z.union(
    [word(['read', 'modify']), rights],
    'must be read, modify, or a list drawn from read, write and curate',
  ),
);

/** A timestamp, or a date alone for its first moment in UTC. */
export const instant = z
  .string()
  .transform((value) => toInstant(value) ?? toInstant(`${value}T00:00:00Z`) ?? '')
  .refine((value) => value !== '', 'must be a real date or timestamp, such as 2024-01-31T12:00:00Z');
