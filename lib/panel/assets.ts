/** The built panel's files by name. The build replaces this module: see `.scripts/bundle-panel.ts`. */
export const assets: Record<string, string> = {};
