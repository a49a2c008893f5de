import { LedgerError, type LedgerFailure } from '../../network/ledger';
import { LIMITS } from '../../protocol/limits';
import { Lane } from './lane';

type Script = (items: string[], call: number) => unknown[] | LedgerFailure | Promise<unknown[]>;

const done = (items: string[]) => items.map((value) => ({ ok: true, value }));

function laneWith(script: Script, deadlineMs = 20_000) {
  const batches: string[][] = [];
  const catchUp = jest.fn(async () => {});
  const lane = new Lane({
    async apply(items) {
      batches.push(items as string[]);
      const answers = await script(items as string[], batches.length);
      if (typeof answers === 'string') throw new LedgerError(answers, answers);
      return answers as never;
    },
    catchUp,
    onFailure() {},
    deadlineMs,
    retryPauseMs: 1,
  });
  const submit = (...items: string[]) =>
    Promise.all(items.map((item) => lane.submit(item).catch((error) => error.code)));
  return { lane, batches, catchUp, submit };
}

test('what arrives while a batch is in flight forms the next one', async () => {
  let late: Promise<unknown> | undefined;
  const { batches, submit } = laneWith((items, call) => {
    if (call === 1) late = submit('c', 'd');
    return done(items);
  });
  expect(await submit('a', 'b')).toEqual(done(['a', 'b']));
  expect(await late).toEqual(done(['c', 'd']));
  expect(batches).toEqual([
    ['a', 'b'],
    ['c', 'd'],
  ]);
});

test('batches keep within their limits of items and bytes, and in order', async () => {
  const { batches, submit } = laneWith(done);
  const small = Array.from({ length: 450 }, (_, index) => `s${index}`);
  const large = Array.from({ length: 9 }, (_, index) => `${index}`.repeat(128 * 1024));
  await submit(...small, ...large);
  expect(batches.flat()).toEqual([...small, ...large]);
  for (const batch of batches) {
    expect(batch.length).toBeLessThanOrEqual(LIMITS.batchItems);
    expect(JSON.stringify(batch).length).toBeLessThanOrEqual(LIMITS.batchBytes);
  }
});

test.each(['conflict', 'unknown', 'unavailable', 'rejected'] as const)(
  'a passing %s is retried',
  async (failure) => {
    const { submit } = laneWith((items, call) => (call < 3 ? failure : done(items)));
    expect(await submit('a', 'b')).toEqual(done(['a', 'b']));
  },
);

test('a refusal is an answer, and is not retried', async () => {
  const refused = { ok: false, refusal: { code: 'own_asset', detail: '' } };
  const { batches, submit } = laneWith(() => [refused]);
  expect(await submit('a')).toEqual([refused]);
  expect(batches).toHaveLength(1);
});

test('an item that cannot be endorsed fails alone', async () => {
  const { submit } = laneWith((items) => (items.includes('bad') ? 'rejected' : done(items)));
  expect(await submit('a', 'b', 'bad', 'c')).toEqual([
    ...done(['a', 'b']),
    'internal',
    ...done(['c']),
  ]);
});

test('deferred items go again at once, and those that are behind after catching up', async () => {
  const { batches, catchUp, submit } = laneWith((items, call) =>
    call === 1 ? ['behind', 'deferred'] : done(items),
  );
  expect(await submit('a', 'b')).toEqual(done(['a', 'b']));
  expect(batches).toEqual([['a', 'b'], ['b'], ['a']]);
  expect(catchUp).toHaveBeenCalledTimes(1);
});

test.each([
  // first attempt, what the caller hears when the ledger then stays away
  ['unavailable', 'unavailable'],
  ['unknown', 'outcome_unknown'],
  ['conflict', 'outcome_unknown'],
] as const)('giving up after %s says %s', async (first, expected) => {
  const { lane, submit } = laneWith((_, call) => {
    if (call === 2) setImmediate(() => lane.close());
    return call === 1 ? first : 'unavailable';
  });
  expect(await submit('a')).toEqual([expected]);
});

test('at the deadline an item in flight is unknown, and one never sent is never sent', async () => {
  let release = () => {};
  let queued: Promise<unknown> | undefined;
  const { batches, submit } = laneWith((items, call) => {
    if (call > 1) return done(items);
    queued = submit('queued');
    return new Promise((resolve) => (release = () => resolve(done(items))));
  }, 500);
  expect(await submit('sent')).toEqual(['outcome_unknown']);
  expect(await queued).toEqual(['unavailable']);
  release();
  await submit('next');
  expect(batches).toEqual([['sent'], ['next']]);
});
