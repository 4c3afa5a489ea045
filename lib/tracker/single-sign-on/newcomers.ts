import { quote, Refusal } from '../../core/refusal.ts';
import { lock } from '../../db/transaction.ts';
import type { Sql } from '../../platform/db.ts';
import { createUser, findUser, foldUsername } from '../identity/users.ts';
import type { Caller } from '../operations/caller.ts';
import { link, userOf } from './identities.ts';
import type { Person } from './person.ts';

/** `ana`, or else `ana2`, `ana3` and so on. */
async function freeUsername(sql: Sql, wanted: string): Promise<string> {
  const rows = await sql<{ folded_name: string }[]>`
    select folded_name from tracker_users where starts_with(folded_name, ${foldUsername(wanted)})`;
  const taken = new Set(rows.map(({ folded_name }) => folded_name));
  let name = wanted;
  for (let number = 2; taken.has(foldUsername(name)); number++) name = `${wanted}${number}`;
  return name;
}

/** The user that an invited person already is, or else a new one without a password. */
export async function invitedUser(
  sql: Sql,
  person: Person,
  chosenName: string | null | undefined,
): Promise<Caller['user']> {
  // Two at once could pick one free name, or make two users of one person.
  await lock(sql, 'users from single sign-on');
  const known = await userOf(sql, person);
  if (known) return known;
  if (chosenName && (await findUser(sql, chosenName)))
    throw new Refusal(
      'conflict',
      `The username ${quote(chosenName)} is taken. If it is yours, sign in to that account and open the invitation again. Otherwise choose another`,
    );
  const user = await createUser(sql, chosenName ?? (await freeUsername(sql, person.suggestedName)), null);
  await link(sql, user, person);
  return user;
}
