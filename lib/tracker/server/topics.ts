import { z } from 'zod';
import { apiEndpointOperations } from '../api-endpoints/routes.ts';
import { archiveOperations } from '../archive/routes.ts';
import { assetOperations } from '../assets/routes.ts';
import { assignmentOperations } from '../assignments/routes.ts';
import { auditOperations } from '../audit/routes.ts';
import { checkOperations } from '../checks/routes.ts';
import { scanCoverageOperations } from '../coverage/routes.ts';
import { destructionOperations } from '../destruction/routes.ts';
import { engagementOperations } from '../engagements/routes.ts';
import { fieldOperations } from '../fields/routes.ts';
import { fileOperations } from '../files/routes.ts';
import { attachmentOperations } from '../findings/attachment-routes.ts';
import { commentOperations } from '../findings/comments.ts';
import { historyOperations } from '../findings/history/routes.ts';
import { occurrenceOperations } from '../findings/occurrence-routes.ts';
import { proposalOperations } from '../findings/proposals/routes.ts';
import { findingOperations } from '../findings/routes.ts';
import { graphOperations } from '../graph/routes.ts';
import { apiKeyOperations } from '../identity/api-key-routes.ts';
import { orgOperations } from '../identity/org-routes.ts';
import { secondFactorOperations } from '../identity/second-factor-routes.ts';
import { sessionOperations } from '../identity/session-routes.ts';
import { importOperations } from '../imports/routes.ts';
import { instructionOperations } from '../instructions/routes.ts';
import { invitationOperations } from '../invitations/routes.ts';
import { libraryOperations } from '../library/routes.ts';
import { markingOperations } from '../marking/routes.ts';
import { observationOperations } from '../observations/routes.ts';
import { operation } from '../operations/definition.ts';
import type { Topics } from '../operations/host.ts';
import { phaseOperations } from '../phases/routes.ts';
import { portOperations } from '../ports/routes.ts';
import { reportCheckOperations } from '../reports/checks/routes.ts';
import { issuingOperations } from '../reports/issuing/routes.ts';
import { pieceOperations } from '../reports/pieces/routes.ts';
import { remediationOperations } from '../reports/remediation/routes.ts';
import { reportOperations } from '../reports/routes.ts';
import { defaultTemplateOperations } from '../reports/templates/default-routes.ts';
import { templateOperations } from '../reports/templates/routes.ts';
import { retestOperations } from '../retests/routes.ts';
import { guardOperations } from '../scans/guard/routes.ts';
import { scanOperations } from '../scans/routes.ts';
import { searchOperations } from '../search/routes.ts';
import { linkOperations } from '../single-sign-on/account-routes.ts';
import { signOnOperations } from '../single-sign-on/routes.ts';
import { summaryOperations } from '../summary/routes.ts';
import { describeApi } from './openapi.ts';
import { API_PREFIX } from './router.ts';

const descriptions = new WeakMap<Topics, Promise<Record<string, unknown>>>();

function description(topics = api as Topics): Promise<Record<string, unknown>> {
  const described = descriptions.get(topics) ?? describeApi(topics);
  descriptions.set(topics, described);
  return described;
}

const serviceOperations = [
  operation({
    route: 'GET /health',
    summary: 'Whether the server is alive',
    role: 'public',
    reply: z.object({ status: z.literal('ok') }),
    handle: async () => ({ status: 'ok' as const }),
  }),
  operation({
    route: 'GET /ready',
    summary: 'Whether the database and the file store answer, and the server is not stopping',
    role: 'public',
    reply: z.object({ status: z.literal('ready') }),
    handle: async ({ host }) => {
      await host.requireReady?.();
      return { status: 'ready' as const };
    },
  }),
  operation({
    route: 'GET /openapi.json',
    summary: 'This API as an OpenAPI 3.1 document',
    role: 'public',
    reply: z.record(z.string(), z.unknown()),
    handle: async ({ peer, host }): Promise<Record<string, unknown>> => ({
      ...(await description(host.topics)),
      servers: [{ url: peer.baseUrl + API_PREFIX }],
    }),
  }),
];

/** Every operation of the tracker, by topic. */
export const api = {
  Service: serviceOperations,
  Sessions: sessionOperations,
  'Second factor': secondFactorOperations,
  'Single sign-on': [...signOnOperations, ...linkOperations],
  Organizations: orgOperations,
  Invitations: invitationOperations,
  'API keys': apiKeyOperations,
  Engagements: [...engagementOperations, ...summaryOperations],
  'Members of an engagement': assignmentOperations,
  'Export and import': archiveOperations,
  'Custom fields': fieldOperations,
  Phases: phaseOperations,
  Checks: checkOperations,
  Assets: assetOperations,
  Observations: observationOperations,
  Ports: portOperations,
  Scope: [...markingOperations, ...guardOperations],
  'API endpoints': apiEndpointOperations,
  Findings: [...findingOperations, ...attachmentOperations],
  Occurrences: occurrenceOperations,
  'History and review': [...historyOperations, ...commentOperations],
  Proposals: proposalOperations,
  Report: reportOperations,
  Masking: pieceOperations,
  'Checking and issuing': [...reportCheckOperations, ...issuingOperations],
  Library: libraryOperations,
  'Remediation list': remediationOperations,
  'Word report': defaultTemplateOperations,
  'Word templates': templateOperations,
  Files: fileOperations,
  Graph: graphOperations,
  Imports: importOperations,
  Scans: scanOperations,
  'Scan coverage': scanCoverageOperations,
  Retests: retestOperations,
  Search: searchOperations,
  Instructions: instructionOperations,
  Destruction: destructionOperations,
  'Audit log': auditOperations,
};
