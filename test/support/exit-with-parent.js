// Loaded into every program under test. The test holds its standard input open, so the end of that
// input means that the test is gone, even if it was killed outright.
import process from 'node:process';
import { isMainThread } from 'node:worker_threads';

const watch = () => process.stdin.on('end', () => process.kill(process.pid, 'SIGKILL')).resume();

// Later and unreferenced, because Deno holds the program back until a preloaded file has nothing pending.
if (isMainThread) setTimeout(watch, 500).unref();
