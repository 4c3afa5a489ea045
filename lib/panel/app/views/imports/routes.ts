import type { Route } from '../../navigation/routes.ts';

export const importRoutes: Route[] = [];
