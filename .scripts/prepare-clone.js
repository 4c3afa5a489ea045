// Lets `npm start`, `npm test` and `npm run build` work on a fresh clone, and after a pull adds a package.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const packages = Object.keys({ ...dependencies, ...devDependencies });

if (!packages.every((name) => existsSync(`node_modules/${name}/package.json`))) {
  // The last two flags undo what `npm install -g` and `npm pack --dry-run` hand down.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund --global=false --dry-run=false', {
    shell: true,
    stdio: [0, 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}

// `npm start` says `exec` so that signals reach the server and not a shell. Windows lacks the word.
if (process.platform === 'win32') writeFileSync('node_modules/.bin/exec.cmd', '@%*\r\n');
