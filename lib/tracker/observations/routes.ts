import { assetSchema } from '../assets/schemas.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { demote, promote } from './promotion.ts';
import { createObservation, createObservations } from './record.ts';
import {
  assetObservationQuery,
  bulkInput,
  bulkResult,
  demotionInput,
  MAX_BULK_BYTES,
  observationChanges,
  observationInput,
  observationQuery,
  observationSchema,
  orgObservationQuery,
  orgObservationSchema,
  promotionInput,
} from './schemas.ts';
import {
  deleteObservation,
  getObservation,
  listObservations,
  listOrgObservations,
  updateObservation,
} from './service.ts';

export const observationOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/observations',
    summary: "List an engagement's observations",
    role: 'viewer',
    query: observationQuery,
    reply: pageOf(observationSchema),
    handle: ({ sql, pentest, query }) => listObservations(sql, pentest.id, query),
  }),
  operation({
    route: 'GET /assets/{asset_id}/observations',
    summary: "List an asset's observations",
    role: 'viewer',
    query: assetObservationQuery,
    reply: pageOf(observationSchema),
    handle: ({ sql, pentest, params, query }) => listObservations(sql, pentest.id, { ...query, ...params }),
  }),
  operation({
    route: 'GET /observations',
    summary: "List the organization's observations",
    role: 'viewer',
    agents: true,
    query: orgObservationQuery,
    reply: pageOf(orgObservationSchema),
    handle: ({ sql, caller, query }) => listOrgObservations(sql, caller, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/observations',
    summary: 'Record an observation',
    role: 'member',
    body: observationInput,
    reply: observationSchema,
    status: 201,
    handle: ({ sql, pentest, body }) => createObservation(sql, pentest.id, body),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/observations/bulk',
    summary: 'Record many observations',
    role: 'member',
    body: bulkInput,
    maxBodyBytes: MAX_BULK_BYTES,
    reply: bulkResult,
    status: 201,
    handle: ({ sql, pentest, body }) => createObservations(sql, pentest.id, body),
  }),
  operation({
    route: 'GET /observations/{observation_id}',
    summary: 'Get an observation',
    role: 'viewer',
    reply: observationSchema,
    handle: ({ sql, params }) => getObservation(sql, params.observation_id),
  }),
  operation({
    route: 'PATCH /observations/{observation_id}',
    summary: 'Change an observation',
    role: 'member',
    body: observationChanges,
    reply: observationSchema,
    handle: ({ sql, params, body }) => updateObservation(sql, params.observation_id, body),
  }),
  operation({
    route: 'DELETE /observations/{observation_id}',
    summary: 'Delete an observation',
    role: 'member',
    handle: ({ sql, params }) => deleteObservation(sql, params.observation_id),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/assets/promote',
    summary: 'Promote an observation to an asset',
    role: 'member',
    body: promotionInput,
    reply: assetSchema,
    status: 201,
    handle: ({ sql, caller, body }) => promote(sql, caller, body),
  }),
  operation({
    route: 'POST /assets/{asset_id}/demote',
    summary: 'Demote an asset to an observation',
    role: 'member',
    body: demotionInput,
    reply: observationSchema,
    handle: ({ sql, caller, params, body }) => demote(sql, caller, params.asset_id, body.parent_asset_id),
  }),
];
