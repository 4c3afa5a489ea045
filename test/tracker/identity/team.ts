import { apiClient, cookieClient, PASSWORD } from '../../support/tracker.ts';

export function attemptSignIn(server, username, fields = {}, headers = {}) {
  return apiClient(server).send('POST', '/session', { username, password: PASSWORD, ...fields }, headers);
}

/** Creates an organization, and returns it with its paths and a new session of its owner in it. */
export async function newOrg(server, creator, name) {
  const org = await creator.post('/orgs', { name });
  const { user } = await creator.get('/me');
  const owner = cookieClient(server, await attemptSignIn(server, user.username, { org: org.slug }));
  const path = `/orgs/${org.id}`;
  return { ...org, path, members: `${path}/members`, owner, ownerPath: `${path}/members/${user.id}` };
}

/** Creates a user, and returns a client signed in as them, with their `id` and their `path` as a member. */
export async function newMember(server, org, username, role) {
  const { id } = await org.owner.post(org.members, { username, role, password: PASSWORD });
  return { ...cookieClient(server, await attemptSignIn(server, username)), id, path: `${org.members}/${id}` };
}
