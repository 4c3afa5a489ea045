import { engagementScope } from '../tags/engagement.ts';

const names = Object.entries(engagementScope.names);

/** The tags that need no loop around them. */
export const textPlaceholders = new Set(names.flatMap(([name, { text }]) => (text ? name : [])));
export const blockPlaceholders = names.flatMap(([name, { blocks }]) => (blocks ? name : []));

export function printsFindings(used: string[]): boolean {
  return used.includes('findings') || used.includes('findings_section');
}

/** `used` is a template's `names`, which are stored with it. A letter that only counts the findings is allowed. */
export function templateWarnings(used: string[]): string[] {
  if (printsFindings(used)) return [];
  const hasOverview = used.some((name) => name.startsWith('findings_overview'));
  return [
    `This template prints no findings${hasOverview ? ', only their overview' : ''}. To print them, add {{findings_section}}, or lay one out between {{#findings}} and {{/findings}}.`,
  ];
}
