import { z } from 'zod';
import type { Caller } from '../operations/caller.ts';

export const authorFields = {
  user_id: z.int().nullable(),
  username: z.string(),
  key_id: z.int().nullable(),
  key_name: z.string().nullable(),
};

/** Who wrote something, as the columns that record it. */
export type Author = z.output<z.ZodObject<typeof authorFields>>;

/** The author of a change, and the person who accepted it if it was a proposal. */
export interface Editor {
  author: Author;
  acceptedBy?: Author;
}

export function authorOf({ user, key }: Caller): Author {
  return { user_id: user.id, username: user.username, key_id: key?.id ?? null, key_name: key?.name ?? null };
}

export function editorOf(caller: Caller): Editor {
  return { author: authorOf(caller) };
}

export function userIdsOf({ author, acceptedBy }: Editor): number[] {
  return [author.user_id, acceptedBy?.user_id].flatMap((id) => id ?? []);
}
