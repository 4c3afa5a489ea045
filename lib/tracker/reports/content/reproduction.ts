import type { Fragment, Sql } from '../../../platform/db.ts';
import {
  isFromScanner,
  isReproductionImported,
  isReproductionUnmasked,
} from '../../findings/printing/conditions.ts';
import { excerptOf } from '../../findings/printing/excerpt.ts';
import { maskReproduction } from '../../findings/printing/mask.ts';
import { printable } from '../printable.ts';

export interface StoredReproduction {
  reproduction: string | null;
  is_from_scanner: boolean;
  is_imported: boolean;
  is_unmasked: boolean;
}

/** Reads `tracker_findings f`. */
export function reproductionColumns(sql: Sql): Fragment {
  return sql`reproduction, ${isFromScanner(sql)} as is_from_scanner, ${isReproductionImported(sql)} as is_imported,
    ${isReproductionUnmasked(sql)} as is_unmasked`;
}

export function printedReproduction(stored: StoredReproduction): {
  text: string | null;
  isCut: boolean;
  secrets: number;
} {
  const steps = printable(stored.reproduction ?? '');
  const masked = maskReproduction(steps, stored.is_from_scanner);
  const whole = stored.is_unmasked ? steps : masked.text;
  const text = stored.is_imported ? excerptOf(whole) : whole;
  return { text: text || null, isCut: text !== whole, secrets: masked.count };
}
