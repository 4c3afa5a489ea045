import type { HttpClient } from './http.ts';
import { TaxiiManagementClient } from './taxii-management.ts';
import { Taxii2Client } from './taxii2.ts';

export interface TaxiiClient {
  management: TaxiiManagementClient;
  taxii2: Taxii2Client;
}

export function createTaxiiClient(http: HttpClient): TaxiiClient {
  return { management: new TaxiiManagementClient(http), taxii2: new Taxii2Client(http) };
}
