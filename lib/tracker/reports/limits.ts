// A report is built in memory. Where one of these limits leaves something out, the report says so.

export const MAX_FINDINGS = 2000;
/** Of all write-ups together. */
export const MAX_TEXT_MIB = 8;
export const MAX_LOCATIONS = 50;
/** In characters. No further place of a finding has its evidence printed once this is reached. */
export const MAX_PRINTED_EVIDENCE_LENGTH = 50_000;
export const MAX_IMAGE_MIB = 10;
export const MAX_IMAGE_MEGAPIXELS = 50;
export const MAX_EVIDENCE_MIB = 128;
/** Of one finding. */
export const MAX_ATTACHMENTS = 100;
/** Of each table of scope, hosts, ports or changes. */
export const MAX_ROWS = 2000;

export const MIB = 2 ** 20;
