import { assetTools } from './assets.ts';
import { checkTools } from './checks.ts';
import { endpointTools } from './endpoints.ts';
import { engagementTools } from './engagements.ts';
import { findingTools } from './findings.ts';
import { importTools } from './imports.ts';
import { intelTools } from './intel.ts';
import { libraryTools } from './library.ts';
import { observationTools } from './observations.ts';
import { retestTools } from './retests.ts';
import { scanTools } from './scans.ts';
import { scopeTools } from './scope.ts';
import { searchTools } from './search.ts';

export const tools = [
  ...engagementTools,
  ...scopeTools,
  ...assetTools,
  ...observationTools,
  ...endpointTools,
  ...checkTools,
  ...findingTools,
  ...retestTools,
  ...libraryTools,
  ...importTools,
  ...scanTools,
  ...searchTools,
  ...intelTools,
];
