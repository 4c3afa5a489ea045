import { line, text } from '../../http/fields.ts';

/** The width of OpenTAXII's title and alias columns. */
export const MAX_TITLE_LENGTH = 100;
const MAX_DESCRIPTION_LENGTH = 10_000;

/** What API roots and collections both have. */
export const titleAndDescription = {
  title: line(MAX_TITLE_LENGTH),
  description: text(MAX_DESCRIPTION_LENGTH).nullish(),
};
