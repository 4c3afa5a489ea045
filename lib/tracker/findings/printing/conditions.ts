import type { Fragment, Sql } from '../../../platform/db.ts';
import { evidenceOf } from '../place-conditions.ts';

// A person unmasks the text that they read. Its digest is kept, so other text in its place is masked again.

const SCANNERS = ['burp', 'nessus', 'nuclei', 'openvas', 'zap'];

/** Reads `tracker_occurrences o`. */
export function isEvidenceUnmasked(sql: Sql): Fragment {
  return sql`(o.unmasked_md5 is not null and o.unmasked_md5 is not distinct from md5(${evidenceOf(sql)}))`;
}

/** Reads `tracker_findings f`. */
export function isReproductionUnmasked(sql: Sql): Fragment {
  return sql`coalesce(f.unmasked_reproduction_md5 = md5(f.reproduction), false)`;
}

/** Reads `tracker_findings f`. Format 1's imports wrote their evidence there, and nobody has edited it. */
export function isReproductionImported(sql: Sql): Fragment {
  return sql`coalesce(f.imported_reproduction_md5 = md5(f.reproduction), false)`;
}

/** Reads `tracker_findings f`. Its source still tells after the import has been undone. */
export function isFromScanner(sql: Sql): Fragment {
  return sql`(coalesce(f.source, '') = any(${SCANNERS}::text[])
    or exists (select from tracker_finding_rules where finding_id = f.id))`;
}

/** Reads `tracker_findings f`. Format 1 holds Burp findings whose description is a copy of their evidence. */
export function isDescriptionMasked(sql: Sql): Fragment {
  return sql`coalesce(strpos(f.reproduction, f.description) > 0
    and ${isFromScanner(sql)} and not ${isReproductionUnmasked(sql)}, false)`;
}
