import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller, Member } from '../operations/caller.ts';
import type { Route } from '../operations/definition.ts';
import type { Reference } from '../operations/resources.ts';
import { hasSecondFactor } from './enrolment.ts';

const LEAVING: Route = 'DELETE /orgs/{org_id}/members/{user_id}';

/** What it takes to enrol, to switch to another organization and to sign out. */
const OPEN_ROUTES: Route[] = [
  'GET /me',
  'GET /account/second-factor',
  'POST /account/second-factor',
  'POST /account/second-factor/confirm',
  'GET /orgs',
  'POST /session/org',
  'POST /session/invitation',
  'DELETE /session',
];

export async function lacksRequiredFactor(sql: Sql, { org, user }: Member): Promise<boolean> {
  const requiring = await sql`select from tracker_orgs where id = ${org.id} and require_second_factor`;
  return requiring.length > 0 && !(await hasSecondFactor(sql, user.id));
}

export function enrolmentNeeded({ org }: Member): Refusal {
  const message = `${quote(org.name)} requires a second factor; set one up to go on`;
  return new Refusal('forbidden', message, {}, { needs: 'second_factor' });
}

/** Holds back a session whose user lacks the second factor that its organization requires. */
export function requireEnrolment(caller: Caller, route: Route, path: Reference[]): void {
  if (!caller.mustEnrol || OPEN_ROUTES.includes(route)) return;
  if (route === LEAVING && path.at(-1)?.id === caller.user.id) return;
  throw enrolmentNeeded(caller);
}

/** Otherwise the owner would be the first to be shut out. */
export async function requireOwnSecondFactor(sql: Sql, { user }: Member): Promise<void> {
  if (await hasSecondFactor(sql, user.id)) return;
  throw new Refusal('conflict', 'Set up a second factor for your own account before you require one');
}
