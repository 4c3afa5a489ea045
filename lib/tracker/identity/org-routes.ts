import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { requireSession } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { addMember, changeMember, listMembers, removeMember } from './members.ts';
import {
  memberChanges,
  memberInput,
  memberQuery,
  orgChanges,
  orgInput,
  orgMemberSchema,
  orgQuery,
  orgSchema,
} from './org-schemas.ts';
import { changeOrg, createOrg, getOrg, listOrgs } from './orgs.ts';
import { requirePasswordSignIn } from './password-switch.ts';

export const orgOperations = [
  operation({
    route: 'GET /orgs',
    summary: 'List your organizations',
    role: 'viewer',
    query: orgQuery,
    reply: pageOf(orgSchema),
    handle: ({ sql, caller, query }) => listOrgs(sql, caller, query),
  }),
  operation({
    route: 'POST /orgs',
    summary: 'Create an organization, with yourself as its owner',
    role: 'member',
    body: orgInput,
    reply: orgSchema,
    status: 201,
    creates: 'org',
    handle: async ({ sql, body, caller }) => {
      requireSession(caller, 'create an organization');
      return getOrg(sql, await createOrg(sql, caller.user, body.name, body.slug ?? undefined));
    },
  }),
  operation({
    route: 'PATCH /orgs/{org_id}',
    summary: 'Rename an organization, or require a second factor in it',
    role: 'owner',
    body: orgChanges.safeExtend(seenField),
    reply: orgSchema,
    handle: async ({ sql, body, caller }) =>
      changeOrg(sql, caller, await checkedChanges(body, () => getOrg(sql, caller))),
  }),
  operation({
    route: 'GET /orgs/{org_id}/members',
    summary: "List an organization's members",
    role: 'viewer',
    query: memberQuery,
    reply: pageOf(orgMemberSchema),
    handle: ({ sql, caller, query }) => listMembers(sql, caller, query),
  }),
  operation({
    route: 'POST /orgs/{org_id}/members',
    summary: 'Create a user with a password, as a member',
    role: 'admin',
    body: memberInput,
    reply: orgMemberSchema,
    status: 201,
    prepare: async ({ host, body }) => {
      requirePasswordSignIn(host.settings);
      return body.password ? hashPassword(host.hasher, body.password) : undefined;
    },
    handle: ({ sql, body, prepared, caller }) => addMember(sql, caller, body, prepared),
  }),
  operation({
    route: 'PATCH /orgs/{org_id}/members/{user_id}',
    summary: "Change a member's role or access",
    role: 'admin',
    body: memberChanges,
    reply: orgMemberSchema,
    handle: ({ sql, params, body, caller }) => changeMember(sql, caller, params.user_id, body),
  }),
  operation({
    route: 'DELETE /orgs/{org_id}/members/{user_id}',
    summary: 'Leave an organization or, as an admin, remove a member',
    role: 'viewer',
    handle: ({ sql, params, caller }) => removeMember(sql, caller, params.user_id),
  }),
];
