import { intelApi } from './intel/routes.ts';
import { api as trackerApi } from './tracker/api.ts';

/** Every operation under `/api/v1`, by topic. */
export const api = { ...trackerApi, ...intelApi };
