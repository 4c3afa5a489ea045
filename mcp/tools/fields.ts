import { z } from 'zod';
import { assetKinds } from '../../lib/tracker/vocabularies.ts';

export const id = z.int().min(1);
const idOrName = z.union([id, z.string()]);
export const findingId = idOrName.describe('Id or ref');
export const checkId = findingId;
export const assetId = idOrName.describe('Id or value');
export const optionalText = z.string().optional();
export const q = optionalText.describe('Search text');

// For results. A word from a vocabulary stays a plain string, so that a newer server may add to it.
export const number = z.number();
export const word = z.string();
export const counts = z.record(z.string(), z.number());
/** A decimal string beyond 2^53. */
export const addressCount = z.union([z.number(), z.string()]);

export const assetKind = z.enum(assetKinds);
