import { operation } from '../operations/definition.ts';
import { instructionsInput, instructionsSchema } from './schemas.ts';
import { getInstructions, setOrgInstructions, setPentestInstructions } from './service.ts';

export const instructionOperations = [
  operation({
    route: 'GET /org/rt-instructions',
    summary: "Read the organization's rules of engagement",
    role: 'viewer',
    agents: true,
    reply: instructionsSchema,
    handle: ({ sql, caller }) => getInstructions(sql, caller.org.id),
  }),
  operation({
    route: 'PUT /org/rt-instructions',
    summary: "Set the organization's rules of engagement",
    role: 'admin',
    body: instructionsInput,
    reply: instructionsSchema,
    handle: async ({ sql, caller, body }) => {
      await setOrgInstructions(sql, caller.org.id, body.content);
      return getInstructions(sql, caller.org.id);
    },
  }),
  operation({
    route: 'DELETE /org/rt-instructions',
    summary: "Reset the organization's rules of engagement to the default",
    role: 'admin',
    handle: ({ sql, caller }) => setOrgInstructions(sql, caller.org.id, null),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/rt-instructions',
    summary: 'Read the rules that hold for an engagement',
    role: 'viewer',
    reply: instructionsSchema,
    handle: ({ sql, caller, pentest }) => getInstructions(sql, caller.org.id, pentest.id),
  }),
  operation({
    route: 'PUT /pentests/{pentest_id}/rt-instructions',
    summary: 'Give an engagement its own rules',
    role: 'member',
    agents: false,
    body: instructionsInput,
    reply: instructionsSchema,
    handle: async ({ sql, caller, pentest, body }) => {
      await setPentestInstructions(sql, pentest.id, body.content);
      return getInstructions(sql, caller.org.id, pentest.id);
    },
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/rt-instructions',
    summary: "Reset an engagement's rules to the organization's",
    role: 'member',
    agents: false,
    handle: ({ sql, pentest }) => setPentestInstructions(sql, pentest.id, null),
  }),
];
