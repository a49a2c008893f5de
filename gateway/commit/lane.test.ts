import fc from 'fast-check';
import { LedgerError, type LedgerFailure } from '../../network/ledger';
import { LIMITS } from '../../protocol/limits';
import { Lane } from './lane';

type Script = (items: string[], call: number) => unknown[] | LedgerFailure | Promise<unknown[]>;

const done = (items: string[]) => items.map((value) => ({ ok: true, value }));

function laneWith(script: Script, deadlineMs = 20_000, mostInFlight = 1) {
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
    mostInFlight,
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

describe('with several transactions in flight', () => {
  /** Items are named `account:number`. No transaction lands until the test says so. */
  function heldLane() {
    const flying: { items: string[]; land(): void }[] = [];
    const lane = new Lane({
      apply: (items) =>
        new Promise((resolve) => {
          const land = () => resolve(done(items as string[]) as never);
          flying.push({ items: items as string[], land });
        }),
      catchUp: async () => {},
      onFailure() {},
      deadlineMs: 20_000,
      retryPauseMs: 1,
      mostInFlight: 4,
    });
    const nextTurn = () => new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    async function submit(...items: string[]) {
      for (const item of items) lane.submit(item, item.split(':')[0]).catch(() => undefined);
      await nextTurn();
    }
    async function land(index: number) {
      flying.splice(index, 1)[0]!.land();
      await nextTurn();
    }
    return { lane, flying, submit, land, inFlight: () => flying.map(({ items }) => items) };
  }

  test('an account waits for its own transaction, and another does not', async () => {
    const { lane, submit, land, inFlight } = heldLane();
    await submit('ann:1');
    await submit('ann:2', 'bob:1', 'ann:3');
    expect(inFlight()).toEqual([['ann:1'], ['bob:1']]);
    await land(0);
    expect(inFlight()).toEqual([['bob:1'], ['ann:2', 'ann:3']]);
    lane.close();
  });

  test('a third and a fourth leave only when they are full, and a fifth never', async () => {
    const { lane, submit, inFlight } = heldLane();
    const crowd = (name: string, count: number) =>
      Array.from({ length: count }, (_, index) => `${name}${index}:1`);
    await submit('ann:1');
    await submit('bob:1');
    await submit(...crowd('c', 198));
    expect(inFlight()).toHaveLength(2);
    await submit(...crowd('d', 1000));
    expect(inFlight().map((items) => items.length)).toEqual([1, 1, 199, 199]);
    lane.close();
  });

  test("every item is sent once, in its account's order, never beside its account", async () => {
    const move = fc.oneof(
      fc.record({ account: fc.nat(30), count: fc.integer({ min: 1, max: 250 }) }),
      fc.nat(3),
    );
    const property = fc.asyncProperty(fc.array(move, { maxLength: 25 }), async (moves) => {
      const { flying, submit, land, inFlight } = heldLane();
      const [given, landed] = [[] as string[], [] as string[]];
      const accountOf = (item: string) => item.split(':')[0]!;
      const landOne = (index: number) => {
        const accounts = inFlight().flatMap((items) => [...new Set(items.map(accountOf))]);
        expect(new Set(accounts).size).toBe(accounts.length);
        landed.push(...flying[index]!.items);
        return land(index);
      };
      for (const next of moves) {
        if (typeof next === 'number') {
          if (flying.length > 0) await landOne(next % flying.length);
          continue;
        }
        const items = Array.from(
          Array(next.count),
          (_, at) => `${next.account}:${given.length + at}`,
        );
        given.push(...items);
        await submit(...items);
      }
      while (flying.length > 0) await landOne(0);
      const byAccount = (a: string, b: string) => Number(accountOf(a)) - Number(accountOf(b));
      expect(landed.sort(byAccount)).toEqual(given.sort(byAccount));
    });
    await fc.assert(property, { seed: 8, numRuns: 40 });
  });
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

test('transactions that succeed beside a rejected one do not undo its halving', async () => {
  const { lane, batches } = laneWith(
    (items) => (items.includes('bad') ? 'rejected' : done(items)),
    20_000,
    4,
  );
  const items = ['bad', ...Array.from({ length: 5000 }, (_, index) => `${index}`)];
  const answers = await Promise.all(
    items.map((item) => lane.submit(item, item).catch((error) => error.code)),
  );
  expect(answers).toEqual(['internal', ...done(items.slice(1))]);
  const sizes = batches.filter((batch) => batch.includes('bad')).map((batch) => batch.length);
  expect(sizes).toEqual([199, 100, 50, 25, 13, 7, 4, 2, 1, 1, 1, 1, 1]);
});

describe('when the peers are unavailable', () => {
  const items = Array.from({ length: 1500 }, (_, index) => `${index}`);
  let clock: number;
  beforeEach(() => {
    clock = 0;
    jest.spyOn(performance, 'now').mockImplementation(() => clock);
  });
  afterEach(() => jest.restoreAllMocks());

  function failAfter(ms: number): LedgerFailure {
    clock += ms;
    return 'unavailable';
  }

  test('batches that run out of time shrink until they fit, and mostly stay so', async () => {
    const { batches, submit } = laneWith((batch) =>
      batch.length > 60 ? failAfter(5000) : done(batch),
    );
    expect(await submit(...items)).toEqual(done(items));
    const sizes = batches.map((batch) => batch.length);
    expect(sizes.slice(0, 8)).toEqual([199, 50, 63, 16, 20, 25, 32, 40]);
    expect(sizes.filter((size) => size > 60).length).toBeLessThan(sizes.length / 5);
  });

  test('batches grow back to full after a peer that hung', async () => {
    const { batches, submit } = laneWith((batch, call) =>
      call <= 10 ? failAfter(7000) : done(batch),
    );
    expect(await submit(...items)).toEqual(done(items));
    const sizes = batches.map((batch) => batch.length);
    expect([sizes[10], sizes.indexOf(199, 1), Math.max(...sizes)]).toEqual([1, 30, 199]);
  });

  test('batches stay full after a peer that was down', async () => {
    const { batches, submit } = laneWith((batch, call) =>
      call <= 10 ? failAfter(1) : done(batch),
    );
    expect(await submit(...items)).toEqual(done(items));
    expect(batches[10]).toHaveLength(199);
  });
});

test('deferred items go again at once, and those that are behind after catching up', async () => {
  let caughtUp = () => {};
  const { batches, catchUp, submit } = laneWith((items, call) => {
    if (call === 2) caughtUp();
    return call === 1 ? ['behind', 'deferred'] : done(items);
  });
  catchUp.mockReturnValue(new Promise((resolve) => (caughtUp = resolve)));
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

test.each([
  ['unavailable', 'SQLITE_FULL', 'unavailable'],
  ['unavailable', 'SQLITE_READONLY', 'unavailable'],
  ['unknown', 'SQLITE_IOERR_FSYNC', 'outcome_unknown'],
] as const)('%s for %s is not retried, and says %s and why', async (failure, code, expected) => {
  const { lane, batches } = laneWith(() => {
    throw new LedgerError(failure, 'no block', { cause: { code } });
  });
  const detail = expect.stringContaining("The gateway's disk is");
  await expect(lane.submit('a')).rejects.toMatchObject({ code: expected, detail });
  expect(batches).toHaveLength(1);
});
