import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { nativeFetcher } from '../../cli/terminal/fetcher.ts';
import { type AppOptions, createApp, createOperatorApp, maintain } from '../../lib/app.ts';
import { usesS3 } from '../../lib/config/s3.ts';
import { messageOf } from '../../lib/core/errors.ts';
import { digest } from '../../lib/core/secrets.ts';
import { stopKeepingRows } from '../../lib/db/row-places.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { type Activity, activityOf, FLUSH_INTERVAL_MS } from '../../lib/taxii/audit/activity.ts';
import { releaseAbandonedFeeds } from '../../lib/taxii/feeds/leases.ts';
import { createFeedWorker, type FeedWorker, logAuthenticationDefaults } from '../../lib/taxii/index.ts';
import { releaseAbandonedFiles } from '../../lib/tracker/files/lifecycle.ts';
import { readMark } from '../../lib/tracker/files/store-mark.ts';
import { createScanWorker, needsSetup, type ScanWorker } from '../../lib/tracker/index.ts';
import { archiveHost } from '../adapters/archive-host.ts';
import type { Database } from '../adapters/database.ts';
import { Desktop } from '../adapters/desktop.ts';
import { DiskFiles } from '../adapters/disk-files.ts';
import { openFileStore } from '../adapters/file-store.ts';
import { nativeCompressor } from '../adapters/gzip.ts';
import { libreOffice } from '../adapters/libreoffice.ts';
import { removeLeftFolders } from '../adapters/private-folder.ts';
import { processMetrics } from '../adapters/process-metrics.ts';
import { nativeHasher } from '../adapters/scrypt.ts';
import { createToolRunner } from '../adapters/tool-runner.ts';
import { listenForOperator } from '../listening/operator-socket.ts';
import { withRequestLog } from '../listening/request-log.ts';
import { readTlsIdentity } from '../listening/tls.ts';
import { storedSecret } from '../system/data-dir.ts';
import { workerThreads } from '../threads/pool.ts';
import { withBackupRoute } from './backup-route.ts';
import { type Banner, formatBanner } from './banner.ts';
import { announceFirstAccount } from './first-account.ts';
import { listen } from './listen.ts';
import { runScrubs } from './scrubbing.ts';
import type { CommandOptions } from './settings.ts';
import { warnOfUnsharedState } from './sharing-warnings.ts';
import { openDatabase, openScratchFile, scratchFileOpener, withDatabase } from './storage.ts';
import { startFileStore } from './store-start.ts';

const STOP_GRACE_MS = 20_000;
const FIRST_MAINTENANCE_MS = 10 * 60_000;
const MAINTENANCE_INTERVAL_MS = 60 * 60_000;
const LAST_FLUSH_MS = 3000;
const WORKER_TICK_MS = 500;

/** Later signals are ignored: under npm, one Ctrl-C arrives twice. */
function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve(signal));
  });
}

/** Returns the function that cancels it. */
function scheduleMaintenance(task: (signal: AbortSignal) => Promise<unknown>, logger: Logger): () => void {
  const cancelled = new AbortController();
  const run = (): void => {
    timer = setTimeout(run, MAINTENANCE_INTERVAL_MS);
    task(cancelled.signal).catch((error) => logger.error('maintenance failed', { error: messageOf(error) }));
  };
  let timer = setTimeout(run, FIRST_MAINTENANCE_MS);
  return () => {
    clearTimeout(timer);
    cancelled.abort();
  };
}

/** Returns the function that stops it. The ticks go on meanwhile, to renew the leases of ending tasks. */
function runWorker(worker: ScanWorker | FeedWorker): () => Promise<void> {
  const ticker = setInterval(() => worker.tick(), WORKER_TICK_MS).unref();
  return () => worker.stop().finally(() => clearInterval(ticker));
}

/**
 * Requests store the audit trail's counts too, but other servers should not wait for this one's next
 * request. Returns the function that stops it, which stores the rest unless the database does not answer.
 */
function flushActivity(activity: Activity, logger: Logger): () => Promise<void> {
  const ticker = setInterval(() => activity.flushIfDue(logger), FLUSH_INTERVAL_MS).unref();
  return async () => {
    clearInterval(ticker);
    const error = await Promise.race([activity.flush().catch(messageOf), sleep(LAST_FLUSH_MS, 'no answer')]);
    if (error) logger.warn('lost the last counts of the audit trail', { error });
  };
}

async function finishRequests(stopped: Promise<unknown>, logger: Logger): Promise<void> {
  const late = await Promise.race([stopped.then(() => false), sleep(STOP_GRACE_MS, true)]);
  if (late) logger.warn('cutting off unfinished requests', { waited_ms: STOP_GRACE_MS });
}

/** Serves until SIGTERM or SIGINT. */
export async function serve(options: CommandOptions, open = openDatabase): Promise<void> {
  const { settings, logger, only } = options;
  const tls = await readTlsIdentity(settings.tls);
  const files = openFileStore(settings);
  // So that wrong settings show before a database is made.
  if (only !== 'taxii' && usesS3(settings)) await readMark(files);

  async function serveOn({ db, location, databaseFiles }: Database, migrated: string[]): Promise<void> {
    if (migrated.length > 0) logger.info('migrated the database', { steps: migrated.length });
    const secret = settings.auth.secret ?? (await storedSecret(settings.data_dir));
    if (only !== 'taxii') await startFileStore(options, db, files);
    await warnOfUnsharedState(options, { db, files });
    const desktop = new Desktop(join(settings.data_dir, 'revealed'));
    const removeCopies = (): Promise<void> =>
      desktop
        .removeCopies()
        .catch((error) => logger.warn('could not remove revealed files', { error: messageOf(error) }));
    // A killed server leaves them behind.
    await removeCopies();
    await removeLeftFolders();
    // The embedded database has no other server, so nobody is still at work on these.
    if (databaseFiles) await stopKeepingRows(db);
    if (databaseFiles && only !== 'taxii') {
      await releaseAbandonedFiles(db);
      if (files instanceof DiskFiles) await files.removeAbandonedDrafts(0);
    }
    if (databaseFiles && only !== 'tracker') await releaseAbandonedFeeds(db);
    let isStopping = false;
    const host = {
      db,
      settings: { ...settings, auth: { ...settings.auth, secret } },
      logger,
      hasher: nativeHasher,
      compressor: nativeCompressor,
      fetcher: nativeFetcher,
      files,
      archives: { ...archiveHost, openTempFile: () => openScratchFile(options) },
      openTempFile: await scratchFileOpener(options),
      // Bun's heap has no limit, and the figure that it gives is made up.
      heapBytes: process.versions.bun ? undefined : getHeapStatistics().heap_size_limit,
      folderOpener: desktop,
      tools: createToolRunner(),
      pdfConverter: libreOffice,
      threads: workerThreads,
      only,
      isStopping: () => isStopping,
      hostMetrics: processMetrics,
      // Derived, so that every server with this secret asks for the same token.
      setupToken: digest(`setup token:${secret}`).slice(0, 32),
      binaryPath: realpathSync(process.argv[1] ?? ''),
    } satisfies AppOptions;

    if (only !== 'tracker') await logAuthenticationDefaults(host);
    const stopping = stopSignal();
    let scans: ScanWorker | undefined;
    const fetch = withRequestLog(createApp({ ...host, onScanLaunch: () => scans?.wake() }).fetch, logger);
    const listener = await listen({
      fetch,
      hostname: settings.bind_address,
      port: settings.port,
      tls,
      idleSeconds: settings.idle_timeout_secs,
    });
    const stopOperator = settings.database.url
      ? undefined
      : await listenForOperator(
          settings.data_dir,
          withBackupRoute({ db, files, dataDir: settings.data_dir }, createOperatorApp(host).fetch),
        );
    const setupToken = only !== 'taxii' && (await needsSetup(db)) ? host.setupToken : undefined;
    const bannerFor = (taxiiAccount?: Banner['taxiiAccount']): string =>
      formatBanner({
        settings,
        port: listener.port,
        location,
        taxiiAccount,
        setupToken,
        hasPanel: only !== 'taxii',
      });
    // Only now, when nothing else can stop the start: the password is shown once.
    if (only === 'tracker' || settings.database.url) process.stdout.write(bannerFor());
    else await announceFirstAccount(host, settings.data_dir, bannerFor);

    if (only !== 'taxii') scans = createScanWorker(host);
    const stopScans = scans && runWorker(scans);
    const stopFeeds = only === 'tracker' ? undefined : runWorker(createFeedWorker(host));
    const stopScrubs = only === 'taxii' ? undefined : runScrubs({ ...host, databaseFiles }, removeCopies);
    const cancelMaintenance = scheduleMaintenance(
      (signal) =>
        Promise.all([
          maintain({ db, files, only, settings, databaseFiles, signal }),
          files instanceof DiskFiles && files.removeAbandonedDrafts(),
        ]),
      logger,
    );

    const stopFlushing = flushActivity(activityOf(db), logger);

    logger.info('stopping', { signal: await stopping });
    isStopping = true;
    cancelMaintenance();
    if (settings.stop_delay_secs > 0) await sleep(settings.stop_delay_secs * 1000);
    await finishRequests(
      Promise.all([listener.stop(), stopOperator?.(), stopScans?.(), stopFeeds?.(), stopScrubs?.()]),
      logger,
    );
    await stopFlushing();
    await removeCopies();
  }
  await withDatabase(options, serveOn, open);
}
