import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { requireMatch, withEtag } from '../operations/etag.ts';
import {
  getInstructions,
  type Instructions,
  instructionsInput,
  instructionsSchema,
  setOrgInstructions,
  setPentestInstructions,
} from './service.ts';

/** Without an engagement, the call is about the organization's rules. */
interface RulesCall {
  sql: Sql;
  caller: Caller;
  pentest: { id: number } | undefined;
  request: Request;
  replyHeaders: Headers;
}

async function read({ sql, caller, pentest, replyHeaders }: RulesCall): Promise<Instructions> {
  return withEtag(replyHeaders, await getInstructions(sql, caller.org.id, pentest?.id));
}

async function write(call: RulesCall, content: string | null): Promise<Instructions> {
  const { sql, caller, pentest, request } = call;
  requireMatch(request, 'The text of the instructions', await read(call));
  await (pentest
    ? setPentestInstructions(sql, pentest.id, content)
    : setOrgInstructions(sql, caller.org.id, content));
  return read(call);
}

export const instructionOperations = [
  operation({
    route: 'GET /org/rt-instructions',
    summary: "Read the organization's rules of engagement",
    role: 'viewer',
    agents: true,
    reply: instructionsSchema,
    handle: read,
  }),
  operation({
    route: 'PUT /org/rt-instructions',
    summary: "Set the organization's rules of engagement",
    role: 'admin',
    body: instructionsInput,
    reply: instructionsSchema,
    handle: (call) => write(call, call.body.content),
  }),
  operation({
    route: 'DELETE /org/rt-instructions',
    summary: "Reset the organization's rules of engagement to the default",
    role: 'admin',
    handle: (call) => write(call, null),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/rt-instructions',
    summary: 'Read the rules that hold for an engagement',
    role: 'viewer',
    reply: instructionsSchema,
    handle: read,
  }),
  operation({
    route: 'PUT /pentests/{pentest_id}/rt-instructions',
    summary: 'Give an engagement its own rules',
    role: 'member',
    agents: false,
    body: instructionsInput,
    reply: instructionsSchema,
    handle: (call) => write(call, call.body.content),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/rt-instructions',
    summary: "Reset an engagement's rules to the organization's",
    role: 'member',
    agents: false,
    handle: (call) => write(call, null),
  }),
];
