import { quote, Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { Sql } from '../../../platform/db.ts';
import { orgOf, readFields } from '../../fields/definitions.ts';
import { pathOf, withTexts } from '../../fields/values.ts';
import { scoreVector } from '../../findings/cvss/score.ts';
import { withoutEnvironment } from '../../findings/cvss/vector.ts';
import { hasMetrics } from '../../findings/cvss/versions.ts';
import { nextRating, UNRATED } from '../../findings/rating.ts';
import type { Finding } from '../../findings/schemas.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { Preview, Replacement, WriteUp } from '../schemas.ts';
import { ASSET_TAG } from '../service.ts';
import { loadClientDetails } from './details.ts';
import { cleanText } from './text.ts';

/** What the library may keep of a finding, and what was replaced in it. */
export async function previewWriteUp(
  sql: Sql,
  pentest: Pentest,
  finding: Finding,
  kept: ReadonlySet<string> = new Set(),
): Promise<Preview> {
  const details = await loadClientDetails(sql, pentest);
  const replacements: Replacement[] = [];
  const pause = createYielder();
  async function clean(field: string, source: string | null, offset = 0): Promise<string | null> {
    await pause();
    const cleaned = cleanText(source ?? '', details, kept);
    for (const { start, end, ...texts } of cleaned.replacements)
      replacements.push({ field, start: start + offset, end: end + offset, ...texts });
    return cleaned.text || null;
  }
  async function cleanTags(): Promise<string> {
    let tags = '';
    for (const tag of finding.tags.split(',').filter((each) => !ASSET_TAG.test(each))) {
      const cleaned = await clean('tags', tag, tags.length);
      if (cleaned) tags += `${cleaned},`;
    }
    return tags.slice(0, -1);
  }
  // A choice or a date would no longer be one with a placeholder in it.
  const free = (await readFields(sql, orgOf(sql, pentest.id), 'finding'))
    .filter(({ type }) => type === 'text' || type === 'markdown')
    .map(({ name }) => name);
  async function cleanFields(): Promise<Finding['fields']> {
    const cleaned = new Map<string, string | null>();
    for (const [name, value] of Object.entries(finding.fields))
      if (typeof value === 'string')
        cleaned.set(name, free.includes(name) ? await clean(pathOf(name), value) : value);
    return withTexts(finding.fields, (_, name) => cleaned.get(name) ?? null);
  }
  const { cvss_vector: vector } = finding;
  return {
    title: (await clean('title', finding.title)) ?? 'Untitled',
    // A scanner's score without metrics could not be given to a new finding.
    ...(hasMetrics(vector)
      ? nextRating(finding, { cvss_vector: scoreVector(withoutEnvironment(vector)) })
      : { ...UNRATED, severity: finding.severity }),
    cwe: await clean('cwe', finding.cwe),
    description: await clean('description', finding.description),
    impact: await clean('impact', finding.impact),
    reproduction: await clean('reproduction', finding.reproduction),
    remediation: await clean('remediation', finding.remediation),
    references: await clean('references', finding.references),
    fields: await cleanFields(),
    tags: await cleanTags(),
    replacements,
  };
}

/** The write-up to store. `keep` has the replaced texts that a person wants as they were. */
export async function cleanWriteUp(
  sql: Sql,
  pentest: Pentest,
  finding: Finding,
  keep: string[],
): Promise<WriteUp> {
  const { replacements: _, ...writeUp } = await previewWriteUp(sql, pentest, finding, new Set(keep));
  const texts = [...Object.values(writeUp), ...Object.values(writeUp.fields)]
    .filter((each) => typeof each === 'string')
    .join('\n');
  const missing = keep.find((original) => !texts.includes(original));
  if (missing !== undefined)
    throw new Refusal(
      'invalid',
      `keep has ${quote(missing)}, which is not the whole of a text that the preview replaces`,
    );
  return { ...writeUp, tags: [...new Set(writeUp.tags.split(','))].join(',') };
}
