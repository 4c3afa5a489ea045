import type { DatabaseSchema } from '../../db/migrate.ts';
import { aliases } from './aliases.ts';
import { apiEndpoints } from './api-endpoints.ts';
import { auditLog } from './audit-log.ts';
import { auditSentences } from './audit-sentences.ts';
import { customFields } from './custom-fields.ts';
import { destructions } from './destructions.ts';
import { edges } from './edges.ts';
import { engagementMembers } from './engagement-members.ts';
import { engagements } from './engagements.ts';
import { exclusions } from './exclusions.ts';
import { executiveSummary } from './executive-summary.ts';
import { findings } from './findings.ts';
import { folders } from './folders.ts';
import { history } from './history.ts';
import { hostIndexes } from './host-indexes.ts';
import { idempotencyKeys } from './idempotency-keys.ts';
import { identity } from './identity.ts';
import { importedEntries } from './imported-entries.ts';
import { instructions } from './instructions.ts';
import { intelLinks } from './intel-links.ts';
import { inventory } from './inventory.ts';
import { invitations } from './invitations.ts';
import { ipRanges } from './ip-ranges.ts';
import { issuedReports } from './issued-reports.ts';
import { keyParents } from './key-parents.ts';
import { library } from './library.ts';
import { occurrences } from './occurrences.ts';
import { printedEvidence } from './printed-evidence.ts';
import { progress } from './progress.ts';
import { provenance } from './provenance.ts';
import { reportTemplates } from './report-templates.ts';
import { resultMatches } from './result-matches.ts';
import { retests } from './retests.ts';
import { scanPieces } from './scan-pieces.ts';
import { scans } from './scans.ts';
import { search } from './search.ts';
import { secondFactor } from './second-factor.ts';
import { severalTemplates } from './several-templates.ts';
import { singleSignOn } from './single-sign-on.ts';
import { storedFiles } from './stored-files.ts';
import { uploads } from './uploads.ts';

export const trackerSchema: DatabaseSchema = {
  component: 'tracker',
  oldestPostgres: 14,
  migrations: [
    identity,
    engagements,
    inventory,
    storedFiles,
    aliases,
    ipRanges,
    progress,
    apiEndpoints,
    findings,
    folders,
    edges,
    instructions,
    auditLog,
    intelLinks,
    library,
    search,
    scans,
    retests,
    executiveSummary,
    reportTemplates,
    occurrences,
    history,
    provenance,
    resultMatches,
    exclusions,
    scanPieces,
    idempotencyKeys,
    auditSentences,
    uploads,
    customFields,
    printedEvidence,
    severalTemplates,
    issuedReports,
    secondFactor,
    singleSignOn,
    engagementMembers,
    keyParents,
    invitations,
    destructions,
    importedEntries,
    hostIndexes,
  ],
};
