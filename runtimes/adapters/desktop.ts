import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { codeOf } from '../../lib/core/errors.ts';
import { Refusal } from '../../lib/core/refusal.ts';
import { Semaphore } from '../../lib/core/semaphore.ts';
import type { FolderOpener, ShownEntry } from '../../lib/platform/folder-opener.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { SafeNames } from './safe-names.ts';

/** An opener that still runs after this long is the file manager itself, and is not waited for. */
const OPENER_WAIT_MS = 2000;

const OPENER = { darwin: 'open', win32: 'explorer' }[process.platform as string] ?? 'xdg-open';

function hasGraphicalSession(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  return OPENER === 'xdg-open' ? Boolean(DISPLAY || WAYLAND_DISPLAY) : !SSH_CONNECTION;
}

function runOpener(folder: string): Promise<void> {
  // The server's own variables can hold its secrets.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(SVC_|PG|AWS_)/.test(name)),
  );
  return new Promise((done, reject) => {
    const fail = (problem: string): void => reject(new Refusal('conflict', `${OPENER} ${problem}`));
    const child = spawn(OPENER, [folder], { env, stdio: 'ignore', detached: true });
    // Only once it has started: on Deno, unref throws for a program that is missing.
    child.on('spawn', () => child.unref());
    setTimeout(done, OPENER_WAIT_MS);
    child.on('error', (error) =>
      fail(codeOf(error) === 'ENOENT' ? 'is not installed' : 'could not be started'),
    );
    // Explorer ends with 1 when all went well.
    child.on('exit', (code, signal) =>
      code === 0 || OPENER === 'explorer'
        ? done()
        : fail(`could not open the folder (${signal ?? `exit code ${code}`})`),
    );
  });
}

async function copyInto(top: string, entries: ShownEntry[]): Promise<void> {
  const folders = new Map([['', { place: top, names: new SafeNames() }]]);
  for (const { path, content } of entries) {
    const names = path.split('/');
    const parent = folders.get(names.slice(0, -1).join('/'));
    if (!parent) throw new Error('an entry came before its folder');
    const place = join(parent.place, parent.names.add(names.at(-1) ?? ''));
    if (content) {
      await writeFile(place, await content(), { flag: 'wx', mode: 0o400 });
    } else {
      await mkdir(place, { mode: 0o700 });
      folders.set(path, { place, names: new SafeNames() });
    }
  }
}

/** Opens read-only copies in the system's file manager, and keeps only the latest. */
export class Desktop implements FolderOpener {
  readonly #root: string;
  readonly #lock = new Semaphore(1);

  constructor(root: string) {
    this.#root = resolve(root);
  }

  async show(entries: ShownEntry[]): Promise<void> {
    if (!hasGraphicalSession())
      throw new Refusal('conflict', 'The server has no graphical session to open a folder in');
    await this.#lock.take(async () => {
      await this.#remove();
      await makePrivateFolder(this.#root);
      // A new name each time, so that a window left open never shows another client's files.
      const folder = await mkdtemp(join(this.#root, 'files-'));
      try {
        await copyInto(folder, entries);
        await runOpener(folder);
      } catch (error) {
        await this.#remove();
        throw error;
      }
    });
  }

  removeCopies(): Promise<void> {
    return this.#lock.take(() => this.#remove());
  }

  #remove(): Promise<void> {
    return rm(this.#root, { recursive: true, force: true });
  }
}
