import type { Readiness } from '../../monitoring/readiness.ts';
import type { ArchiveHost, TempFile } from '../../platform/archive-host.ts';
import { type FileStore, noFileStore } from '../../platform/file-store.ts';
import type { FolderOpener } from '../../platform/folder-opener.ts';
import { type Host, type HostOptions, withHostDefaults } from '../../platform/host.ts';
import type { PdfConverter } from '../../platform/pdf-converter.ts';
import type { Threads } from '../../platform/threads.ts';
import type { ToolRunner } from '../../platform/tool-runner.ts';
import type { Operation } from './definition.ts';

export interface TrackerOptions extends HostOptions {
  /** Without it, whatever stores or reads a file is refused. */
  files?: FileStore | undefined;
  /** Without it, scans cannot be launched. */
  tools?: ToolRunner;
  /** Should wake the scan worker. Without it, an idle worker takes some seconds to notice a launch. */
  onScanLaunch?(): void;
  /** Without it, reports have no PDF. */
  pdfConverter?: PdfConverter;
  /** Without it, other requests wait while a report is laid out. */
  threads?: Threads;
  /** Without it, engagements cannot be exported or imported. */
  archives?: ArchiveHost & { openTempFile(): Promise<TempFile> };
  /** Without it, `reveal` is refused. */
  folderOpener?: FolderOpener;
  /** The token that first-run set-up requires of a caller who may not be on this machine. */
  setupToken?: string;
  /** Shown by `/me`. */
  binaryPath?: string;
}

export type Topics = Record<string, readonly Operation[]>;

/** `topics` holds every operation that is served, the tracker's own and those handed to it. */
export type TrackerHost = TrackerOptions &
  Host & { files: FileStore; topics?: Topics; requireReady?: Readiness };

export function withTrackerDefaults(options: TrackerOptions): TrackerHost {
  const { archives } = options;
  const openTempFile =
    'openTempFile' in options ? options.openTempFile : archives?.openTempFile.bind(archives);
  return { ...withHostDefaults(options), openTempFile, files: options.files ?? noFileStore };
}
