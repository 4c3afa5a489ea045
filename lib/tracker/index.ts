import { Hono } from "hono";
import { applyMigrations } from "../db/migrate.ts";
import type { Db } from "../platform/db.ts";
import type { FileStore } from "../platform/file-store.ts";
import type { Connection, HostOptions } from "../platform/host.ts";
import { forgetOldFailures, signInSchema } from "../sign-in/throttle.ts";

export interface TrackerOptions extends HostOptions {
	files: FileStore;
	/** What first-run set-up asks of a caller who is not on this machine. */
	setupToken?: string;
	/** Shown by `/me`. */
	binaryPath?: string;
}

export function createTrackerApp(
	_options: TrackerOptions,
): Hono<{ Bindings: Connection }> {
	return new Hono<{ Bindings: Connection }>().get("/api/v1/health", (c) =>
		c.json({ status: "ok" }),
	);
}

export function migrateTracker(db: Db): Promise<string[]> {
	return applyMigrations(db, [signInSchema]);
}

export function maintainTracker(db: Db): Promise<void> {
	return forgetOldFailures(db);
}
