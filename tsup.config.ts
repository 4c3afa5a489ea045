import { writeFile } from "node:fs/promises";
import { defineConfig } from "tsup";

export default defineConfig({
	entry: {
		index: "lib/index.ts",
		parapet: "runtimes/host/parapet.ts",
		"pglite-worker": "runtimes/host/embedded/worker.ts",
	},
	format: "esm",
	target: "node20",
	// One file an entry, so that a rebuild leaves nothing stale behind.
	splitting: false,
	// Deno needs the `node:` prefix.
	removeNodeProtocol: false,
	// Keeps the linter out of the output. Needless once Biome loads .biome.json, which `"root": false` prevents.
	onSuccess: () =>
		writeFile(
			"dist/biome.json",
			'{"root":false,"files":{"includes":["!**"]}}\n',
		),
});
