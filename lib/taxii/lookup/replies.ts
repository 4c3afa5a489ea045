import type { Value } from '../values/value.ts';

/** In the order in which hits are listed. `observed` is for observables, which accuse nobody. */
export const HIT_STATES = ['in_force', 'not_yet_valid', 'benign', 'expired', 'revoked', 'observed'] as const;
export type HitState = (typeof HIT_STATES)[number];

/** The latest version of an object that names a value. */
export interface Hit {
  /** As in the collection's TAXII address. */
  api_root: string;
  collection_id: string;
  collection_title: string;
  id: string;
  type: string;
  name: string | null;
  /** The value as the object writes it. For an address, it may be a block. */
  stated: string;
  /** False where the pattern asks for more than this value. */
  alone: boolean;
  state: HitState;
}

export interface LookupResult {
  /** As it was sent. */
  value: string;
  /** Null for text that is no value. */
  read_as: Value | null;
  count: number;
  hits: Hit[];
}

export interface LookupReply {
  collections_searched: number;
  results: LookupResult[];
}
