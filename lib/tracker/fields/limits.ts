/** For findings, and again for engagements. */
export const MAX_FIELDS = 50;
export const MAX_NAME_LENGTH = 40;
/** Of a label, and of a choice. */
export const MAX_LABEL_LENGTH = 100;
export const MAX_CHOICES = 100;
export const MAX_TEXT_LENGTH = 1000;
export const MAX_MARKDOWN_LENGTH = 20_000;
/** What a JSON number and a spreadsheet's cell both hold exactly. */
export const MAX_DIGITS = 15;
