import type { Listener, ListenOptions } from "./host/listener.ts";

declare const Deno: {
	serve(
		options: object,
		handler: (
			request: Request,
			info: { remoteAddr: { hostname: string } },
		) => Response | Promise<Response>,
	): { addr: { port: number }; shutdown(): Promise<void> };
};

export async function listenOnDeno({
	fetch,
	hostname,
	port,
	tls,
}: ListenOptions): Promise<Listener> {
	const server = Deno.serve(
		{ hostname, port, ...tls, onListen: () => {} },
		(request, { remoteAddr }) =>
			fetch(request, { remoteAddress: remoteAddr.hostname }),
	);
	return { port: server.addr.port, stop: () => server.shutdown() };
}
