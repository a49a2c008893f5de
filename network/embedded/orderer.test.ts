import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import {
  endings,
  gate,
  keysOf,
  read,
  type Script,
  useScriptedLedgers,
  write,
} from '../../test/support/scripted-ledger';

const { open } = useScriptedLedgers();

const increment: Script = async (stub) =>
  write(stub, 'n', String(Number(await read(stub, 'n')) + 1));

/** Submits two transactions that are simulated on the same state and ordered as given. */
async function race(opened: Awaited<ReturnType<typeof open>>, first: Script, second: Script) {
  const firstEndorsed = gate();
  const ending = endings(
    opened.submit(first),
    opened.submit(async (stub, more) => {
      await second(stub, more);
      await firstEndorsed.opened;
    }),
  );
  await yieldToEventLoop();
  firstEndorsed.open();
  return ending;
}

test('of concurrent updates to one key, one commits and the rest conflict', async () => {
  const { submit, get, ledger } = await open();
  const ended = await endings(submit(increment), submit(increment), submit(increment));
  expect(ended).toEqual(['ok', 'conflict', 'conflict']);
  expect(await get('n')).toBe('1');
  const block = await ledger.block('trades', 1);
  expect(block?.transactions.map(({ validity }) => validity)).toEqual([
    'VALID',
    'MVCC_READ_CONFLICT',
    'MVCC_READ_CONFLICT',
  ]);
});

test('transactions that arrive together share a block', async () => {
  const { put } = await open();
  const commits = await Promise.all([put({ a: '1' }), put({ b: '1' }), put({ a: '1' }, 'admin')]);
  expect(commits.map(({ block }) => block)).toEqual([1, 1, 1]);
  expect((await put({ c: '1' })).block).toBe(2);
});

describe('a transaction ordered after another', () => {
  const put =
    (key: string, value?: string): Script =>
    (stub) =>
      write(stub, key, value);
  const get =
    (key: string): Script =>
    (stub) =>
      read(stub, key);
  const bulkGet: Script = (stub, { host }) => host.bulkCalls!(stub)!.getStates(['z', 'b']);
  const scan: Script = (stub) => keysOf(stub.getStateByRange('b', 'e'));

  test.each<[string, Script, Script, string]>([
    ['read what it rewrote unchanged', put('b', 'x'), get('b'), 'conflict'],
    ['read as absent what it created', put('c'), get('c'), 'conflict'],
    ['read what it deleted', put('b', ''), get('b'), 'conflict'],
    ['read in bulk what it wrote', put('b'), bulkGet, 'conflict'],
    ['wrote the same key without reading', put('b'), put('b'), 'ok'],
    ['wrote what it read', get('b'), put('b'), 'ok'],
    ['scanned where it inserted', put('c'), scan, 'conflict'],
    ['scanned past its last result, where it inserted', put('dz'), scan, 'conflict'],
    ['scanned what it updated', put('b', 'y'), scan, 'conflict'],
    ['scanned what it deleted', put('d', ''), scan, 'conflict'],
    ['scanned where it deleted nothing', put('c', ''), scan, 'ok'],
    ['scanned up to the key that it inserted', put('e'), scan, 'ok'],
  ])('and that %s', async (_name, first, second, expected) => {
    const opened = await open();
    await opened.put({ b: 'x', d: 'x' });
    expect(await race(opened, first, second)).toEqual(['ok', expected]);
  });

  test.each([
    // results used, key written, ending
    [1, 'k100', 'conflict'],
    [1, 'k100a', 'ok'],
    [100, 'k100a', 'ok'],
    [101, 'k200', 'conflict'],
    [101, 'k200a', 'ok'],
    [201, 'z', 'conflict'],
  ])(
    'having used %i results of a range, meets a write to %s as %s',
    async (used, key, expected) => {
      const opened = await open();
      const keys = Array.from({ length: 250 }, (_, index) => `k${String(index).padStart(3, '0')}`);
      await opened.put(Object.fromEntries(keys.map((key) => [key, 'x'])));
      const partScan: Script = (stub) => keysOf(stub.getStateByRange('', ''), used);
      expect(await race(opened, put(key), partScan)).toEqual(['ok', expected]);
    },
  );
});

test("an invalid transaction's writes neither apply nor invalidate others", async () => {
  const { submit, get } = await open();
  const loser: Script = async (stub, more) => {
    await increment(stub, more);
    await write(stub, 'lost');
  };
  const reader: Script = async (stub) => {
    for (let reads = 0; reads < 10; reads++) await read(stub, 'lost');
  };
  const ended = await endings(submit(increment), submit(loser), submit(reader));
  expect(ended).toEqual(['ok', 'conflict', 'ok']);
  expect(await get('lost')).toBe('');
});

test('a slow simulation sees one snapshot, and holds up only its own channel', async () => {
  const { put, evaluate, get } = await open();
  await put({ a: 'old' });
  const pause = gate();
  const slow = evaluate(async (stub) => {
    const before = await read(stub, 'a');
    await pause.opened;
    return [before, await read(stub, 'a')];
  });
  const update = put({ a: 'new' });
  await put({ a: 'elsewhere' }, 'photos');
  // A commit that is waiting goes before any later simulation.
  const later = get('a');
  pause.open();

  expect(await slow).toEqual(['old', 'old']);
  expect(await later).toBe('new');
  await update;
});

test('no update is lost when simulations of any length overlap', async () => {
  const { submit, get } = await open();
  const workers = Array.from({ length: 6 }, async (_, worker) => {
    let commits = 0;
    for (let attempt = 0; attempt < 20; attempt++) {
      for (let turn = 0; turn < (worker * attempt) % 4; turn++) await yieldToEventLoop();
      const [ending] = await endings(
        submit(async (stub) => {
          const count = Number(await read(stub, 'n'));
          for (let turn = 0; turn < (worker + attempt) % 3; turn++) await yieldToEventLoop();
          await write(stub, 'n', String(count + 1));
        }),
      );
      if (ending === 'ok') commits += 1;
    }
    return commits;
  });
  const commits = (await Promise.all(workers)).reduce((sum, count) => sum + count);
  expect(Number(await get('n'))).toBe(commits);
  expect(commits).toBeGreaterThanOrEqual(20);
  expect(commits).toBeLessThan(120);
});
