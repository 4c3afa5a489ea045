import type { Scope } from '../tags/definition.ts';
import { engagementScope } from '../tags/engagement.ts';

const names = Object.entries(engagementScope.names);

/** The tags that need no loop around them. */
export const textPlaceholders = new Set(names.flatMap(([name, { text }]) => (text ? name : [])));
export const blockPlaceholders = names.flatMap(([name, { blocks }]) => (blocks ? name : []));

function tagsOf({ names }: Scope): string[] {
  return Object.entries(names).map(([name, { list, text }]) => (list && !text ? `#${name}` : name));
}

/** Each list, with the names that its loop brings. One that is also found further in is given once. */
export function loopPlaceholders(scope: Scope = engagementScope): Record<string, string[]> {
  const lists = Object.entries(scope.names).flatMap(([name, { list }]) =>
    list ? [[name, tagsOf(list.scope)], ...Object.entries(loopPlaceholders(list.scope))] : [],
  );
  return Object.fromEntries(lists);
}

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
