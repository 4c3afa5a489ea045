import type { Route } from '../navigation/routes.ts';
import { assetRoutes } from './assets/routes.ts';
import { engagementRoutes, engagementSettingsRoute } from './engagements/routes.ts';
import { exchangeRoutes } from './exchange/routes.ts';
import { fileRoutes } from './files/routes.ts';
import { findingRoutes } from './findings/routes.ts';
import { graphRoutes } from './graph/routes.ts';
import { importRoutes } from './imports/routes.ts';
import { libraryRoutes } from './library/routes.ts';
import { matchRoutes } from './matches/routes.ts';
import { referenceRoutes } from './reference/routes.ts';
import { reportRoute } from './report/routes.ts';
import { retestRoutes } from './retests/routes.ts';
import { scanRoutes } from './scans/routes.ts';
import { scopeRoutes } from './scope/routes.ts';
import { settingsRoutes } from './settings/routes.ts';

/** In the sidebar's order. The first that matches is shown. */
export const routes: Route[] = [
  ...engagementRoutes,
  ...scopeRoutes,
  ...assetRoutes,
  ...findingRoutes,
  ...retestRoutes,
  ...scanRoutes,
  ...importRoutes,
  ...fileRoutes,
  ...graphRoutes,
  ...matchRoutes,
  reportRoute,
  engagementSettingsRoute,
  ...libraryRoutes,
  ...exchangeRoutes,
  ...settingsRoutes,
  ...referenceRoutes,
];
