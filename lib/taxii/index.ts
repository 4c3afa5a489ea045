import { Hono } from "hono";
import { applyMigrations } from "../db/migrate.ts";
import type { Db } from "../platform/db.ts";
import type { Connection, HostOptions } from "../platform/host.ts";
import { forgetOldFailures, signInSchema } from "../sign-in/throttle.ts";

export function createTaxiiApp(
	_options: HostOptions,
): Hono<{ Bindings: Connection }> {
	return new Hono<{ Bindings: Connection }>().get("/management/health", (c) =>
		c.json({ alive: true }),
	);
}

export function migrateTaxii(db: Db): Promise<string[]> {
	return applyMigrations(db, [signInSchema]);
}

export function maintainTaxii(db: Db): Promise<void> {
	return forgetOldFailures(db);
}
