import { matchTopics } from '../matches/routes.ts';
import { api as trackerApi } from '../tracker/server/topics.ts';

/** Every operation under `/api/v1`, by topic. */
export const api = { ...trackerApi, ...matchTopics };
