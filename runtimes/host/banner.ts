import process from "node:process";
import type { AppOptions } from "../../lib/app.ts";

function urlOf(secure: boolean, address: string, port: number): string {
	return `http${secure ? "s" : ""}://${address.includes(":") ? `[${address}]` : address}:${port}`;
}

export async function printBanner(
	{ settings }: AppOptions,
	port: number,
	location: string,
): Promise<void> {
	const url = urlOf(Boolean(settings.tls.cert), settings.bind_address, port);
	process.stdout.write(`Parapet is listening on ${url}\nData: ${location}\n`);
}
