import type { ContentBinding } from '../v1/bindings.ts';
import type { ServiceType } from '../v1/services.ts';

export interface AccountImportReply {
  imported: number;
  unchanged: number;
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
