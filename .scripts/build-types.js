// Writes dist/types: the declarations that lib/index.ts reaches, and no others.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const all = mkdtempSync(join(tmpdir(), 'parapet-types-'));

function keep(file) {
  const target = join('dist/types', file);
  if (existsSync(target)) return;
  cpSync(join(all, file), target);
  const imports = readFileSync(target, 'utf8').matchAll(/(?:from |import[ (])["'](\.[^"']*)\.ts["']/g);
  for (const [, path] of imports) keep(join(dirname(file), `${path}.d.ts`));
}

try {
  execSync(`tsc -p lib --noEmit false --declaration --emitDeclarationOnly --rootDir lib --outDir "${all}"`, {
    stdio: 'inherit',
  });
  rmSync('dist/types', { recursive: true, force: true });
  keep('index.d.ts');
} finally {
  rmSync(all, { recursive: true });
}
