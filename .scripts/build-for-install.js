// npm runs `prepare` to build a package that is installed from git, but also after every `npm ci` in a clone.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';

const { npm_config_local_prefix: project, npm_config_global: global } = process.env;
const worksOnThisClone = global !== 'true' && project && realpathSync(project) === realpathSync('.');
// Set while npm fetches the tools for a git dependency, after which it runs `prepare` again.
const fetchesTools = '_PACOTE_NO_PREPARE_' in process.env;

if (!worksOnThisClone && !fetchesTools) {
  const { status } = spawnSync('npm run build --global=false', { shell: true, stdio: [0, 2, 2] });
  process.exit(status ?? 1);
}
