// The clients import this too.

export const BLOCKLIST_KINDS = ['ip', 'domain', 'url', 'sha256'] as const;
export type BlocklistKind = (typeof BLOCKLIST_KINDS)[number];

export const BLOCKLIST_FORMATS = ['txt', 'csv'] as const;
export type BlocklistFormat = (typeof BLOCKLIST_FORMATS)[number];

export const LISTED_HEADER = 'X-Blocklist-Count';
export const LEFT_OUT_HEADER = 'X-Blocklist-Left-Out';
