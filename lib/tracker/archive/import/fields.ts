import { quote } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import { readFields } from '../../fields/definitions.ts';
import { MAX_NAME_LENGTH } from '../../fields/limits.ts';
import type { CustomField } from '../../fields/schemas.ts';
import { createField } from '../../fields/service.ts';
import { pathOf } from '../../fields/values.ts';
import type { ArchivedField } from './contents.ts';
import { wrongArchive } from './rows.ts';

/** An archive's field, and the name that it has in this organization. */
export type PlacedField = ArchivedField & { nameHere: string };

/** It holds every value, and a report prints it alike. A template prints a field that it names in any case. */
function fits(here: CustomField, archived: ArchivedField, isInTemplate: boolean): boolean {
  const holdsAll =
    here.type === archived.type && archived.choices.every((choice) => here.choices.includes(choice));
  return (
    holdsAll && (isInTemplate || (here.label === archived.label && here.in_report === archived.in_report))
  );
}

/** Changes no definition of the organization's. A field that clashes with one is added under another name. */
export async function placeFields(
  sql: Sql,
  orgId: number,
  archived: ArchivedField[],
  placeholders: string[],
  notes: string[],
): Promise<PlacedField[]> {
  const [hasEngagements] = await sql`select from tracker_pentests where org_id = ${orgId} limit 1`;
  const placed: PlacedField[] = [];
  for (const field of archived) {
    const { applies_to, name } = field;
    const siblings = archived
      .filter((other) => other !== field && other.applies_to === applies_to)
      .map((other) => other.name);
    if (siblings.includes(name)) throw wrongArchive(`it defines the custom field ${quote(name)} twice`);
    const reserved = [
      ...siblings,
      ...placed.filter((other) => other.applies_to === applies_to).map((other) => other.nameHere),
    ];
    const existing = await readFields(sql, orgId, applies_to);
    const isInTemplate = placeholders.includes(pathOf(name));
    const fieldNamed = (wanted: string): CustomField | undefined =>
      existing.find((each) => each.name === wanted);
    const isUsable = (wanted: string): boolean => {
      const here = fieldNamed(wanted);
      return !reserved.includes(wanted) && (!here || fits(here, field, isInTemplate && wanted === name));
    };
    let nameHere = name;
    for (let number = 2; !isUsable(nameHere); number++)
      nameHere = `${name.slice(0, MAX_NAME_LENGTH - 4)}_${number}`;
    placed.push({ ...field, nameHere });

    if (nameHere !== name) {
      const advice = isInTemplate ? '. Change that name in the Word template too' : '';
      notes.push(
        `The custom field ${name} is defined otherwise here, so its values are in ${nameHere}${advice}`,
      );
    }
    if (fieldNamed(nameHere)) continue;
    // A new requirement would fault the reports of every other engagement.
    const required = field.required && !hasEngagements;
    await createField(sql, orgId, { ...field, name: nameHere, required });
    notes.push(
      `Added the custom field ${nameHere} to ${applies_to}s${required === field.required ? '' : ', without requiring it'}`,
    );
  }
  return placed;
}
