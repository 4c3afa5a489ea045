export interface AccountImportReply {
  imported: number;
  unchanged: number;
}

/** One call does a bounded share of the work, so the client repeats it while `more` is true. */
export interface DeletionReply {
  deleted: number;
  more: boolean;
}

export interface SyncReply {
  dry_run: boolean;
  services: { created: number; updated: number; deleted: number };
  collections: { created: number; updated: number; disabled: number; deleted: number };
  accounts: { created: number; updated: number; deleted: number };
  changes: string[];
  warnings: string[];
}
