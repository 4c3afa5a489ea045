import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newColleague, newPentest, setUpOwner } from '../../support/tracker.ts';
import { partsOf } from './word-files.ts';

const server = useServer({ ownProcess: true, optimise: true });
let owner: Awaited<ReturnType<typeof setUpOwner>>;

beforeAll(async () => {
  owner = await setUpOwner(server);
});

const add = (path, fields) =>
  owner.post(`${path}/findings`, { title: 'T', severity: 'high', status: 'open', ...fields });

/** Clock ticks of CPU time: the whole server's, and those of the thread that serves. */
function ticks() {
  const [all, serving] = ['', `/task/${server.pid}`].map((thread) => {
    const fields = readFileSync(`/proc/${server.pid}${thread}/stat`, 'utf8').split(') ')[1].split(' ');
    return Number(fields[11]) + Number(fields[12]);
  });
  return { all, serving };
}

test('places that take several statements are each listed once, in order', async () => {
  const { path } = await newPentest(owner, { name: 'Many places' });
  const lists = [4000, 2, 24_500].map((length, n) => Array.from({ length }, (_, at) => `/page-${n}-${at}/`));
  for (const locations of lists) await add(path, { locations });
  const named = (text) => text.toString().match(/\/page-\d-\d+\//g);
  expect(named((await owner.send('GET', `${path}/remediation.csv`)).bytes)).toEqual(lists.flat());

  // A long list shows its first ten, and is whole in the appendix.
  const printed = [...lists.flatMap((list) => list.slice(0, 10)), ...lists[0], ...lists[2]];
  expect(named((await owner.send('GET', `${path}/report.html`)).bytes)).toEqual(printed);
  const docx = await owner.send('GET', `${path}/report.docx`);
  expect(named(Buffer.from(partsOf(docx.bytes)['word/document.xml']))).toEqual(printed);
});

test('a long text is checked and listed as a short one is', async () => {
  const { path } = await newPentest(owner, { name: 'Long text' });
  await add(path, {
    description: `**Bold.**\n\n${'Words. '.repeat(2000)}\n\nTODO \`XXX\``,
    remediation: 'Patch',
  });
  const { items } = await owner.get(`${path}/report/checks?kind=leftover`);
  expect(items.map(({ message }) => message)).toEqual(['"TODO" is left in the text']);
  expect((await owner.send('GET', `${path}/remediation.csv`)).bytes.toString()).toMatch(/"Bold\.\s+Words\./);
});

test('Markdown of too many elements is refused, and the count starts anew for each report', async () => {
  const { path } = await newPentest(owner, { name: 'Too dense' });
  // Each line is ten numbered lists, one inside the other.
  const description = `${'1. '.repeat(10)}a\n${'1) '.repeat(10)}a\n`.repeat(1300);
  await add(path, { description });
  const { id } = await add(path, { description });
  for (const name of ['report.html', 'report.docx']) {
    const { status, body } = await owner.send('GET', `${path}/${name}`);
    expect([status, body.error]).toEqual([413, expect.stringContaining('over 1,000,000 elements')]);
  }
  await owner.delete(`/findings/${id}`);
  expect((await owner.send('GET', `${path}/report.html`)).status).toBe(200);
});

test.runIf(process.platform === 'linux')(
  'a report is laid out beside the serving thread, holds up no colleague, and stops when its caller leaves',
  async () => {
    const colleague = await newColleague(owner);
    const small = `${(await newPentest(owner, { name: 'Small' })).path}/report.docx`;
    const { path } = await newPentest(owner, { name: 'Dense' });
    for (let n = 0; n < 8; n++) await add(path, { description: '- a\n'.repeat(50_000) });

    const start = ticks();
    const order: string[] = [];
    await Promise.all([
      owner.send('GET', `${path}/report.docx`).then(({ status }) => order.push(`large ${status}`)),
      colleague.send('GET', small).then(({ status }) => order.push(`small ${status}`)),
    ]);
    const done = ticks();
    const whole = done.all - start.all;
    expect(order).toEqual(['small 200', 'large 200']);
    expect(done.serving - start.serving).toBeLessThan(whole / 4);

    const leaving = new AbortController();
    const asked = { headers: owner.headers, signal: leaving.signal };
    fetch(`${server.url}/api/v1${path}/report.docx`, asked).catch(() => {});
    await expect.poll(() => ticks().all - done.all).toBeGreaterThan(whole / 5);
    leaving.abort();
    // This waits for the same caller's turn.
    expect((await owner.send('GET', small)).status).toBe(200);
    expect(ticks().all - done.all).toBeLessThan(whole * 0.7);
  },
);
