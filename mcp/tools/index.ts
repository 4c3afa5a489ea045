import { assetTools } from './assets.ts';
import { checkTools } from './checks.ts';
import { endpointTools } from './endpoints.ts';
import { engagementTools } from './engagements.ts';
import { findingDetailTools } from './finding-details.ts';
import { findingTools } from './findings.ts';
import { importTools } from './imports.ts';
import { libraryTools } from './library.ts';
import { matchTools } from './matches.ts';
import { observationTools } from './observations.ts';
import { occurrenceTools } from './occurrences.ts';
import { proposalTools } from './proposals.ts';
import { retestTools } from './retests.ts';
import { scanTools } from './scans.ts';
import { scopeTools } from './scope.ts';
import { searchTools } from './search.ts';
import { triageTools } from './triage.ts';
import { waitingTools } from './waiting.ts';

export const tools = [
  ...engagementTools,
  ...scopeTools,
  ...assetTools,
  ...observationTools,
  ...endpointTools,
  ...checkTools,
  ...findingTools,
  ...findingDetailTools,
  ...waitingTools,
  ...occurrenceTools,
  ...triageTools,
  ...proposalTools,
  ...retestTools,
  ...libraryTools,
  ...importTools,
  ...scanTools,
  ...searchTools,
  ...matchTools,
];
