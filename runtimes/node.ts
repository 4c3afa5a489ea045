import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Listener, ListenOptions } from "./host/listener.ts";

// Longer than the minute for which proxies reuse an idle connection.
const KEEP_ALIVE_MS = 75_000;
const IDLE_SWEEP_MS = 50;

export async function listenOnNode({
	fetch,
	hostname,
	port,
	tls,
}: ListenOptions): Promise<Listener> {
	const answer = getRequestListener((request, { incoming }) =>
		fetch(request, { remoteAddress: incoming.socket.remoteAddress }),
	);
	const server = tls ? createSecureServer(tls, answer) : createServer(answer);
	server.keepAliveTimeout = KEEP_ALIVE_MS;
	await once(server.listen(port, hostname), "listening");

	return {
		port: (server.address() as AddressInfo).port,
		async stop() {
			// Node would keep a connection open after its last answer.
			const sweep = setInterval(
				() => server.closeIdleConnections(),
				IDLE_SWEEP_MS,
			);
			await once(server.close(), "close");
			clearInterval(sweep);
		},
	};
}
