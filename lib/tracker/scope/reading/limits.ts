export const MAX_LIST_BYTES = 1024 * 1024;
export const MAX_LINES = 50_000;
export const MAX_LINE_LENGTH = 4000;
/** Each range of an octet range counts. */
export const MAX_LIST_VALUES = 10_000;
export const MAX_RANGES_OF_A_VALUE = 4096;
