import { z } from 'zod';
import { assetKinds } from '../../lib/tracker/vocabularies.ts';

export const id = z.int().min(1);
// Describing the string keeps these an `anyOf`. Some models refuse the shorter list of types.
export const findingId = z.union([id, z.string().describe('Ref')]);
export const checkId = findingId;
export const assetId = z.union([id, z.string().describe('Value')]);
export const optionalText = z.string().optional();
export const q = optionalText.describe('Search text');

// For results. A word from a vocabulary stays a plain string, so that a newer server may add to it.
export const number = z.number();
export const word = z.string();
export const counts = z.record(z.string(), z.number());
/** A decimal string beyond 2^53. */
export const addressCount = z.union([z.number(), z.string()]);

export const assetKind = z.enum(assetKinds);
