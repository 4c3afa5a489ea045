const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });
const npm = (...names) => `node_modules/(${names.join('|')})/`;

export default {
  forbidden: [
    rule(
      'no-file-circle',
      'One of the two would load before the other is ready.',
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    ),
    {
      ...rule('no-folder-circle', 'Move what both folders need below them.', {}, { circular: true }),
      scope: 'folder',
    },
    rule('unresolved', 'No rule can judge an import that leads nowhere.', {}, { couldNotResolve: true }),
    rule(
      'lib-is-portable',
      'lib runs on web APIs alone. Add a port under lib/platform and let the host provide it.',
      { path: '^lib/' },
      { path: ['^(runtimes|cli|mcp)/', npm('@electric-sql/pglite', '@hono/node-server')] },
    ),
    rule(
      'core-imports-nothing',
      'Everything else may import lib/core.',
      { path: '^lib/core/' },
      { path: '^lib/', pathNot: '^lib/core/' },
    ),
    rule(
      'shared-parts-know-no-service',
      'Both services use these.',
      { path: '^lib/(archive|config|db|formats|http|monitoring|platform|s3|sign-in|upstream)/' },
      { path: '^lib/(backup|client|matches|panel|taxii|tracker)/' },
    ),
    rule(
      'services-are-separate',
      'Only lib/matches and lib/backup know both.',
      { path: '^lib/(taxii|tracker)/' },
      { path: '^lib/(backup|matches|taxii|tracker)/', pathNot: '^lib/$1/' },
    ),
    rule(
      'operations-know-no-feature',
      'Features are defined with operations, and lib/tracker/server serves them.',
      { path: '^lib/tracker/operations/' },
      { path: '^lib/tracker/[^/]+/', pathNot: '^lib/tracker/operations/' },
    ),
    rule(
      'xml-is-checked',
      'Read XML through lib/formats/xml, which checks it first.',
      { pathNot: '^lib/formats/xml/' },
      { path: npm('txml') },
    ),
    rule(
      'clients-use-http',
      'The CLI and the MCP proxy reach the server over HTTP.',
      { path: '^(cli|mcp)/' },
      { path: '^runtimes/' },
    ),
    rule('server-needs-no-proxy', 'The proxy is a client.', { path: '^runtimes/' }, { path: '^mcp/' }),
  ],
  options: {
    doNotFollow: 'node_modules',
    // An import of types alone ties two folders too.
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
