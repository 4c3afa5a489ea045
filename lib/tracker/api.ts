import { z } from 'zod';
import { assetOperations } from './assets/routes.ts';
import { engagementOperations } from './engagements/routes.ts';
import { apiKeyOperations } from './identity/api-key-routes.ts';
import { sessionOperations } from './identity/session-routes.ts';
import { importOperations } from './imports/routes.ts';
import { operation } from './operations/definition.ts';
import { portOperations } from './ports/routes.ts';

const serviceOperations = [
  operation({
    route: 'GET /health',
    summary: 'Whether the server is alive',
    role: 'public',
    reply: z.object({ status: z.literal('ok') }),
    handle: async () => ({ status: 'ok' as const }),
  }),
];

/** Every operation of the tracker, by topic. */
export const api = {
  Service: serviceOperations,
  Sessions: sessionOperations,
  'API keys': apiKeyOperations,
  Engagements: engagementOperations,
  Assets: assetOperations,
  Ports: portOperations,
  Imports: importOperations,
};
