// A report is built in memory. Where one of these limits leaves something out, the report says so.

export const MAX_FINDINGS = 2000;
/** Of all write-ups together. */
export const MAX_TEXT_MIB = 8;
/** Of all findings together. The longest lists are cut first. */
export const MAX_PLACES = 200_000;
/** Of their locations and notes. */
export const MAX_PLACES_MIB = 16;
/** How many places of a finding print an excerpt without a person's choice. */
export const EXCERPTS = 3;
/** Those are chosen among this many. */
export const MAX_COMPARED_PLACES = 1000;
/** In characters. No further place of a finding has its evidence printed once this is reached. */
export const MAX_FINDING_EVIDENCE_LENGTH = 500_000;
/** The same for all findings together. */
export const MAX_REPORT_EVIDENCE_LENGTH = 8_000_000;
export const MAX_IMAGE_MIB = 10;
export const MAX_IMAGE_MEGAPIXELS = 50;
/** Of one WebP image, and of all. They are decoded for Word, which is slow. */
export const MAX_WEBP_MEGAPIXELS = 16;
export const MAX_REPORT_WEBP_MEGAPIXELS = 250;
/** What is read and masked of a text file, which is far more than prints. */
export const TEXT_FILE_HEAD_KIB = 128;
/** What prints of one text file. */
export const MAX_LISTING_LENGTH = 20_000;
export const MAX_LISTING_LINES = 300;
/** Of all text files, as read. */
export const MAX_LISTINGS_MIB = 8;
/** Of all images. */
export const MAX_EVIDENCE_MIB = 128;
/** Of one finding. */
export const MAX_ATTACHMENTS = 100;
/** Of each table of scope, hosts, ports or changes. */
export const MAX_ROWS = 2000;

/** Of all Markdown that is laid out. A report with more is refused. */
export const MAX_MARKDOWN_ELEMENTS = 1_000_000;
/** What a heading counts as, since Word's table of contents reads each again. */
export const HEADING_ELEMENTS = 5;
/** What a numbered list counts as, since Word needs a definition for each. */
export const NUMBERED_LIST_ELEMENTS = 20;

export const MIB = 2 ** 20;
