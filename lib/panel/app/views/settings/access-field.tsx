import type { JSX } from 'preact';
import { type AccessLevel, atLeast, type Role } from '../../../../tracker/operations/roles.ts';
import { SelectField } from '../../ui/fields.tsx';

export const ACCESS_LABELS: Record<AccessLevel, string> = {
  all: 'All engagements',
  assigned: 'Assigned only',
};

/** `role` is the one chosen beside it, since only viewers and members can be assigned. */
export function AccessField({ role, initial }: { role: Role; initial: AccessLevel }): JSX.Element {
  if (atLeast(role, 'admin')) return <input type="hidden" name="access" value="all" />;
  return (
    <SelectField
      label="Access"
      name="access"
      hint="Assign people to an engagement under its Details. A restricted one is seen only by its members and the owners."
      choices={Object.entries(ACCESS_LABELS)}
      chosen={initial}
    />
  );
}
