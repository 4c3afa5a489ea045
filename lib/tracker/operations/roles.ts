/** Least first. */
export const roles = ['viewer', 'member', 'admin', 'owner'] as const;
export type Role = (typeof roles)[number];

export function atLeast(role: Role, least: Role): boolean {
  return roles.indexOf(role) >= roles.indexOf(least);
}

export function lowerOf(a: Role, b: Role): Role {
  return atLeast(a, b) ? b : a;
}

/** The roles that someone can hold in one engagement, or with access to assigned engagements only. */
export const engagementRoles = ['viewer', 'member'] as const;
export type EngagementRole = (typeof engagementRoles)[number];

/** Which engagements a member sees: all that are not restricted, or only those they are assigned to. */
export const accessLevels = ['all', 'assigned'] as const;
export type AccessLevel = (typeof accessLevels)[number];
