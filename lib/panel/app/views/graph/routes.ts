import type { Route } from '../../navigation/routes.ts';

export const graphRoutes: Route[] = [];
