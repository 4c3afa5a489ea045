import { Hono } from 'hono';
import { matchTopics, matchTopicsWithoutExchange } from './matches/routes.ts';
import { type MetricSource, metricsRoutes } from './monitoring/metrics.ts';
import { createPanelApp } from './panel/index.ts';
import type { DatabaseFiles } from './platform/database-files.ts';
import type { Db } from './platform/db.ts';
import { noFileStore } from './platform/file-store.ts';
import type { App, Connection } from './platform/host.ts';
import { feedMetrics } from './taxii/feeds/metrics.ts';
import { createTaxiiApp, maintainTaxii, migrateTaxii } from './taxii/index.ts';
import { scrubDestroyed } from './tracker/destruction/scrub.ts';
import {
  createTrackerApp,
  createTrackerOperatorApp,
  maintainTracker,
  migrateTracker,
  type TrackerOptions,
} from './tracker/index.ts';
import type { Topics } from './tracker/operations/host.ts';
import { scanQueueMetrics } from './tracker/scans/metrics.ts';

export interface ServiceChoice {
  /** Leave out the other service. */
  only?: 'taxii' | 'tracker' | undefined;
}

export interface AppOptions extends TrackerOptions, ServiceChoice {
  /** What `/metrics` shows of the host, such as its memory. */
  hostMetrics?: MetricSource;
}

function metricSources({ db, only, hostMetrics }: AppOptions): MetricSource[] {
  const sources = hostMetrics ? [hostMetrics] : [];
  if (only !== 'tracker') sources.push(() => feedMetrics(db));
  if (only !== 'taxii') sources.push(() => scanQueueMetrics(db));
  return sources;
}

/** Both services and the web panel on one router. Run `migrate` first. */
export function createApp(options: AppOptions): App {
  const app = new Hono<{ Bindings: Connection }>();
  const { token } = options.settings.metrics;
  if (token) app.route('/', metricsRoutes(token, metricSources(options)));
  const bridge = options.only === 'tracker' ? matchTopicsWithoutExchange() : (matchTopics as Topics);
  if (options.only !== 'taxii')
    app.route('/', createTrackerApp(options, bridge)).route('/', createPanelApp(options));
  if (options.only !== 'tracker') app.route('/', createTaxiiApp(options));
  return app.notFound((c) => c.json({ error: 'Nothing is served at this path' }, 404));
}

/** The API that local commands call. It asks for no credentials, so never expose it to a network. */
export function createOperatorApp(options: AppOptions): App {
  const app = new Hono<{ Bindings: Connection }>();
  if (options.only !== 'taxii') app.route('/', createTrackerOperatorApp(options));
  if (options.only !== 'tracker') app.route('/', createTaxiiApp({ ...options, callerIsOperator: true }));
  const error = options.only
    ? `This server was started with --only ${options.only}`
    : 'The running server lacks this command. If you have upgraded Parapet, restart it';
  return app.notFound((c) => c.json({ error }, 404));
}

/** Brings the database up to date, and returns the steps that this took. */
export async function migrate(db: Db, { only }: ServiceChoice = {}): Promise<string[]> {
  return [
    ...(only === 'tracker' ? [] : await migrateTaxii(db)),
    ...(only === 'taxii' ? [] : await migrateTracker(db)),
  ];
}

interface MaintenanceOptions
  extends Pick<AppOptions, 'db' | 'files' | 'only'>,
    Partial<Pick<AppOptions, 'settings'>> {
  /** Given by a host that runs the database itself. */
  databaseFiles?: DatabaseFiles | undefined;
  /** Ends the indexing of an inherited database, which can take minutes. The next call goes on with it. */
  signal?: AbortSignal;
}

/** Removes what has expired or was destroyed. `lib` starts no timers, so the host calls this about once an hour. */
export async function maintain({
  db,
  files = noFileStore,
  only,
  settings,
  databaseFiles,
  signal,
}: MaintenanceOptions): Promise<void> {
  if (only !== 'tracker') await maintainTaxii(db, settings, signal);
  if (only === 'taxii') return;
  // Also if the file store fails.
  await maintainTracker(db, files).finally(() => scrubDestroyed({ db, files, databaseFiles }));
}
