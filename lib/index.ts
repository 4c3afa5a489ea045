// The package's public interface. Later releases must keep every name here: see test/contract.
import type { App, HostOptions } from './platform/host.ts';
import * as taxii from './taxii/index.ts';
import * as tracker from './tracker/index.ts';

export { type AppOptions, createApp, maintain, migrate, type ServiceChoice } from './app.ts';
export {
  ApiError,
  type CallOptions,
  type ClientOptions,
  ConnectionError,
  type Credentials,
  HttpClient,
} from './client/http.ts';
export {
  type BodyOf,
  type ItemOf,
  type QueryOf,
  type ReplyOf,
  TrackerClient,
  type TrackerRoute,
} from './client/tracker.ts';
export { parseSettings, type Settings, type SettingsInput } from './config/settings.ts';
export { Refusal, type RefusalCode } from './core/refusal.ts';
export { driverOptions } from './db/driver-options.ts';
export type { Metric } from './monitoring/exposition.ts';
export { createPanelApp } from './panel/index.ts';
export type { Compressor } from './platform/compressor.ts';
export type { Db } from './platform/db.ts';
export type { Certificates, Fetcher, Get } from './platform/fetcher.ts';
export { FileKeptError, type FileStore, FileStoreError } from './platform/file-store.ts';
export type { FolderOpener, ShownEntry } from './platform/folder-opener.ts';
export type { App, Connection, HostOptions } from './platform/host.ts';
export type { LogFields, Logger } from './platform/logger.ts';
export type { PasswordHasher, ScryptCost } from './platform/password-hasher.ts';
export type { Conversion, ConversionResult, PdfConverter } from './platform/pdf-converter.ts';
export type { Task, Threads } from './platform/threads.ts';
export type { ToolResult, ToolRun, ToolRunner } from './platform/tool-runner.ts';
export type { S3CredentialSource, S3Credentials } from './s3/credentials.ts';
export { createS3FileStore } from './s3/file-store.ts';
export { createFeedWorker, type FeedWorker } from './taxii/index.ts';
export { claimFileStore, takeOverFileStore } from './tracker/files/store-owner.ts';
export { createScanWorker, type ScanWorker, type TrackerOptions } from './tracker/index.ts';
export { runTask } from './tracker/reports/tasks.ts';

// These two are declared again, to leave out parameters that only Parapet's own programs may pass.

/** The TAXII exchange alone. Run `migrate` first. */
export const createTaxiiApp: (options: HostOptions) => App = taxii.createTaxiiApp;
/** The tracker alone, under `/api/v1`, without the panel and threat matches. Run `migrate` first. */
export const createTrackerApp: (options: tracker.TrackerOptions) => App = tracker.createTrackerApp;
