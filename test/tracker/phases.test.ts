import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { type apiClient, expectRefusal, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function newPhases() {
  const path = `${(await newPentest(owner)).path}/phases`;
  return { path, usual: (await owner.get(path)).items };
}

test('a new engagement has the usual phases, scoping to reporting', async () => {
  const { usual } = await newPhases();
  expect(usual.map(({ position }) => position)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(usual[0]).toEqual({
    id: expect.any(Number),
    name: 'Scoping',
    position: 1,
    status: 'not_started',
    notes: null,
  });
  expect(usual[6].name).toBe('Reporting');
});

test('a change touches only the fields sent, and the list finds it', async () => {
  const { path, usual } = await newPhases();
  const one = `${path}/${usual[1].id}`;
  await owner.patch(one, { notes: '100% passive' });
  const changed = { ...usual[1], status: 'done', notes: '100% passive' };
  expect(await owner.patch(one, { status: 'DONE' })).toEqual(changed);
  expect(await owner.patch(one, {})).toEqual(changed);
  expect((await owner.get(`${path}?status=done,skipped`)).items).toEqual([changed]);
  expect((await owner.get(`${path}?q=%25`)).items).toEqual([changed]);
  await owner.patch(one, { notes: null });
  expect((await owner.get(path)).items[1].notes).toBeNull();
});

test('adding, moving and removing keep the order without gaps', async () => {
  const { path, usual } = await newPhases();
  const order = usual.map(({ id }) => id);
  const expectOrder = async () =>
    expect((await owner.get(path)).items).toMatchObject(order.map((id, at) => ({ id, position: at + 1 })));

  order.push((await owner.post(path, { name: 'Retest' })).id);
  order.splice(1, 0, (await owner.post(path, { name: 'Kick-off', position: 2 })).id);
  await expectOrder();
  for (const [from, to] of [
    [1, 9],
    [7, 2],
    [4, 4],
    [4, 5],
  ]) {
    const [id] = order.splice(from - 1, 1);
    order.splice(to - 1, 0, id);
    await owner.patch(`${path}/${id}`, { position: to });
    await expectOrder();
  }
  await owner.delete(`${path}/${order.splice(2, 1)}`);
  await expectOrder();
});

test('racing additions get distinct positions, up to the limit', async () => {
  const { path } = await newPhases();
  const added = await Promise.all(Array.from({ length: 93 }, () => owner.post(path, { name: 'Retest' })));
  expect(new Set(added.map(({ position }) => position)).size).toBe(93);
  await expectRefusal(owner.send('POST', path, { name: 'More' }), 409, /at most 100 phases/);
});

test('bad input is refused by name', async () => {
  const { path } = await newPhases();
  for (const [body, cause] of [
    [{}, /name is required/],
    [{ name: 'a\0' }, /name must not contain/],
    [{ name: 'a', notes: '\ud800' }, /notes must not contain/],
    [{ name: 'a', position: 2 ** 31 }, /position must be at most 10000/],
    [{ name: 'a', status: 'finished' }, /status must be one of not_started/],
  ]) {
    await expectRefusal(owner.send('POST', path, body), 400, cause);
  }
  expect((await owner.get(path)).total).toBe(7);
});
