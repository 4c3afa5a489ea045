import type { ContentBinding } from '../v1/bindings.ts';
import type { ServiceType } from '../v1/services.ts';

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

export interface ServiceReply {
  id: string;
  type: ServiceType;
  address: string;
  description: string | null;
  available: boolean;
  authentication_required: boolean;
}

export interface DataCollectionReply {
  id: number;
  name: string;
  type: 'DATA_FEED' | 'DATA_SET';
  description: string | null;
  available: boolean;
  accept_all_content: boolean;
  supported_content: ContentBinding[];
  service_ids: string[];
  volume: number;
}
