export const MAX_TAGS = 2000;
/** Loops and conditions inside one another. */
export const MAX_NESTING = 10;
/** Of one report: tags filled and passes through loops, and the size of its XML in characters. */
export const MAX_STEPS = 2_000_000;
export const MAX_FILLED_LENGTH = 200_000_000;
