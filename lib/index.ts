export {
  type AppOptions,
  createApp,
  maintain,
  migrate,
  type ServiceChoice,
} from './app.ts';
export { ApiError, type ClientOptions, ConnectionError, HttpClient } from './client/http.ts';
export {
  type BodyOf,
  type ItemOf,
  type QueryOf,
  type ReplyOf,
  TrackerClient,
  type TrackerRoute,
} from './client/tracker.ts';
export {
  parseSettings,
  type Settings,
  type SettingsInput,
} from './config/settings.ts';
export { driverOptions } from './db/driver-options.ts';
export type { Metric } from './monitoring/exposition.ts';
export { createPanelApp } from './panel/index.ts';
export type { Compressor } from './platform/compressor.ts';
export type { Db } from './platform/db.ts';
export { type FileStore, FileStoreError } from './platform/file-store.ts';
export type { FolderOpener, ShownEntry } from './platform/folder-opener.ts';
export type { Connection, HostOptions } from './platform/host.ts';
export type { LogFields, Logger } from './platform/logger.ts';
export type { PasswordHasher, ScryptCost } from './platform/password-hasher.ts';
export type { ToolResult, ToolRun, ToolRunner } from './platform/tool-runner.ts';
export { createS3FileStore } from './s3/file-store.ts';
export { createTaxiiApp } from './taxii/index.ts';
export { createScanWorker, createTrackerApp, type ScanWorker, type TrackerOptions } from './tracker/index.ts';
