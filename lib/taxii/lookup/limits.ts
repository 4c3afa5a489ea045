export const MAX_VALUES = 1000;
export const MAX_VALUE_LENGTH = 8192;
/** Room for long URLs. */
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
/** An object counts once for each value that finds it. */
export const MAX_MATCHES = 50_000;
export const MAX_HITS_OF_A_VALUE = 20;
/** Of its name, and of the value as it is stated. */
export const MAX_TEXT_OF_A_HIT = 500;

export const MAX_LIST_BYTES = 4 * 1024 * 1024;
export const MAX_LIST_LINES = 100_000;
export const MAX_LIST_VALUES = 50_000;
