import { shellWord } from '../../../../formats/text/shell.ts';

interface McpAccess {
  url: string;
  key: string;
  pentestId: number | null;
  /** The server's own program, beside which the proxy is built. */
  serverPath: string | null;
}

interface Snippet {
  client: string;
  where: string;
  text: string;
}

/** The server's path is of use only to a client on the same machine. */
function proxyCommand({ url, serverPath }: McpAccess): string[] {
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
  const folder = /^(.*[\\/])parapet\.js$/.exec(serverPath ?? '')?.[1];
  return isLocal && folder ? ['node', `${folder}parapet-mcp.js`] : ['parapet-mcp'];
}

export function mcpSnippets(access: McpAccess): Snippet[] {
  const words = [
    ...proxyCommand(access),
    ...(access.pentestId ? ['--pentest', String(access.pentestId)] : []),
  ];
  const [command, ...args] = words;
  const env = { SVC_URL: access.url, SVC_API_KEY: access.key };
  const json = (value: object): string => JSON.stringify(value, null, 2);
  const addWith = (program: string, flag: string): string =>
    [
      program,
      'mcp',
      'add',
      'parapet',
      ...Object.entries(env).flatMap(([name, value]) => [flag, `${name}=${value}`]),
      '--',
      ...words,
    ]
      .map(shellWord)
      .join(' ');
  return [
    {
      client: 'Claude Desktop, Cursor, Windsurf or Gemini CLI',
      where: "Put this in the client's MCP settings file.",
      text: json({ mcpServers: { parapet: { command, args, env } } }),
    },
    { client: 'Claude Code', where: 'Run this in a terminal.', text: addWith('claude', '-e') },
    { client: 'Codex', where: 'Run this in a terminal.', text: addWith('codex', '--env') },
    {
      client: 'VS Code',
      where: 'Put this in .vscode/mcp.json. VS Code asks for the key.',
      text: json({
        inputs: [{ id: 'key', type: 'promptString', description: 'Parapet API key', password: true }],
        servers: { parapet: { type: 'stdio', command, args, env: { ...env, SVC_API_KEY: `\${input:key}` } } },
      }),
    },
  ];
}
