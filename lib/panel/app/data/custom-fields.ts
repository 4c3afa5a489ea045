import { type Context, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { MAX_FIELDS } from '../../../tracker/fields/limits.ts';
import type { CustomField, FieldHolder } from '../../../tracker/fields/schemas.ts';
import { fieldHolders } from '../../../tracker/vocabularies.ts';
import { api } from './client.ts';
import { type Load, useLoad } from './load.ts';

/** The organization's definitions, loaded once for every view. */
export const CustomFieldsContext: Context<Load<CustomField[]>> = createContext<Load<CustomField[]>>({
  data: undefined,
  error: undefined,
  reload: () => {},
});

export function useCustomFieldsLoad(): Load<CustomField[]> {
  const query = { page_size: MAX_FIELDS * fieldHolders.length };
  return useLoad(async () => (await api.call('GET /org/fields', { query })).items, []);
}

export function useCustomFields(holder: FieldHolder): CustomField[] {
  return (useContext(CustomFieldsContext).data ?? []).filter(({ applies_to }) => applies_to === holder);
}
