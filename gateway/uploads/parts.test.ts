import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RefusalError } from '../../protocol/refusals';
import { Spool } from '../assets/spool';
import { Parts } from './parts';

const LIMITS = {
  hours: 24,
  perAccount: { count: 3, bytes: 100 },
  inAll: { count: 5, bytes: 1000 },
};
let dir: string;
beforeEach(() => void (dir = mkdtempSync(join(tmpdir(), 'hps-parts-'))));
afterEach(() => rmSync(dir, { recursive: true }));

const open = async () =>
  Parts.open(join(dir, 'parts'), await Spool.open(join(dir, 'spool')), LIMITS);
const onDisk = () =>
  readdirSync(join(dir, 'parts'))
    .filter((name) => !name.includes('.'))
    .sort();

async function add(parts: Parts, id: string, bytes = 1) {
  const part = await parts.create(id, { account: id[0] });
  writeFileSync(part.path, Buffer.alloc(bytes));
  return Object.assign(part, { bytes });
}

test('an abandoned part is swept after a day, also across a restart', async () => {
  const first = await open();
  const [old] = [await add(first, 'a1'), await add(first, 'a2', 7)];
  const yesterday = new Date(Date.now() - 25 * 3_600_000);
  utimesSync(old.path, yesterday, yesterday);
  writeFileSync(join(dir, 'parts', 'unlabelled'), '');
  const parts = await open();
  await parts.sweep();
  expect(readdirSync(join(dir, 'parts')).sort()).toEqual(['a2', 'a2.json']);
  expect(parts.get('a2')).toMatchObject({ account: 'a', bytes: 7 });
});

test("past a limit the oldest goes, the account's own first, and never one in use", async () => {
  const parts = await open();
  await add(parts, 'b1');
  await add(parts, 'a1');
  const unlock = await parts.lock('a1');
  for (const id of ['a2', 'a3', 'a4', 'a5']) await add(parts, id);
  expect(onDisk()).toEqual(['a1', 'a3', 'a4', 'a5', 'b1']);
  await add(parts, 'c1', 101);
  await add(parts, 'c2');
  await add(parts, 'd1');
  expect(onDisk()).toEqual(['a1', 'a3', 'a4', 'a5', 'c2', 'd1']);
  unlock();
});

test.each([
  [new RefusalError('unavailable', 'The store is down.'), ['a1']],
  [new RefusalError('picture_refused', 'It is not yours.'), []],
])('after "%s" these stay: %j', async (error, left) => {
  const parts = await open();
  await expect(
    parts.finish('a1', await add(parts, 'a1'), () => Promise.reject(error)),
  ).rejects.toBe(error);
  expect(onDisk()).toEqual(left);
});
