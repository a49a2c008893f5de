import { keysOf, rejected, useScriptedLedgers, write } from '../../test/support/scripted-ledger';

const { open } = useScriptedLedgers();

async function withKeys(keys: string[]) {
  const opened = await open({ executeTimeoutMs: 60_000 });
  await opened.put(Object.fromEntries(keys.map((key) => [key, 'x'])));
  return opened;
}

const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `k${String(index).padStart(6, '0')}`);

test.each([
  ['b', 'd', ['b', 'c']],
  ['', 'b', ['a']],
  ['c', '', ['c', 'd']],
  ['b', 'b', []],
  ['d', 'a', []],
])('the range from %j to %j holds %j', async (start, end, expected) => {
  const { evaluate } = await withKeys(['d', 'b', 'a', 'c']);
  expect(await evaluate((stub) => keysOf(stub.getStateByRange(start, end)))).toEqual(expected);
});

test('keys come in the order of their UTF-8 bytes, not of UTF-16', async () => {
  const ordered = ['Z', 'a', 'a\0', 'a\0b', 'é', '\uffff', '😀'];
  const { evaluate } = await withKeys(ordered.toReversed());
  expect(await evaluate((stub) => keysOf(stub.getStateByRange('', '')))).toEqual(ordered);
});

test.each([99, 100, 101, 200, 201, 202])('a range of %i keys comes whole', async (count) => {
  const { evaluate } = await withKeys(numbered(count));
  expect(await evaluate((stub) => keysOf(stub.getStateByRange('', '')))).toEqual(numbered(count));
});

test('a range stops silently at 100,000', async () => {
  const { evaluate } = await withKeys(numbered(100_002));
  const seen = await evaluate(async (stub) => {
    const keys = await keysOf(stub.getStateByRange('', ''));
    return [keys.length, keys.at(-1)];
  });
  expect(seen).toEqual([100_000, 'k099999']);
});

test('a query can be awaited for its iterator', async () => {
  const { evaluate } = await withKeys(['a']);
  const steps = await evaluate(async (stub) => {
    const iterator = await stub.getStateByRange('', '');
    const { value } = await iterator.next();
    const end = await iterator.next();
    await iterator.close();
    return [value.key, String(value.value), end];
  });
  expect(steps).toEqual(['a', 'x', { done: true }]);
});

describe('pages', () => {
  test.each([
    ['', ['b', 'c'], 'd'],
    ['c', ['c', 'd'], ''],
    ['d', ['d'], ''],
    // A bookmark from outside the range is followed all the same.
    ['a', ['a', 'b'], 'c'],
  ])('from bookmark %j hold %j and lead to %j', async (from, keys, bookmark) => {
    const { evaluate } = await withKeys(['a', 'b', 'c', 'd', 'e']);
    const page = await evaluate(async (stub) => {
      const query = stub.getStateByRangeWithPagination('b', 'e', 2, from);
      return { keys: await keysOf(query), ...(await query).metadata };
    });
    expect(page).toEqual({ keys, bookmark, fetchedRecordsCount: keys.length });
  });

  test('are refused in a transaction that writes, before or after', async () => {
    const { submit } = await open();
    const writeFirst = submit(async (stub) => {
      await write(stub, 'a');
      await stub.getStateByRangeWithPagination('', '', 1);
    });
    await expect(writeFirst).rejects.toMatchObject(rejected(/read-only/));
    const pageFirst = submit(async (stub) => {
      await stub.getStateByRangeWithPagination('', '', 1);
      await stub.deleteState('a');
    });
    await expect(pageFirst).rejects.toMatchObject(rejected(/read-only/));
  });
});

describe('composite keys', () => {
  const keys = ['\0sale\0pia\0a\0', '\0sale\0pia\0b\0', '\0sale\0piano\0a\0'];

  test('are joined and split at NUL, which a part may hold', async () => {
    const { evaluate } = await open();
    const answer = await evaluate((stub) => {
      const key = stub.createCompositeKey('sale', ['a\0b', 'c']);
      return [key, stub.splitCompositeKey(key)];
    });
    expect(answer).toEqual([
      '\0sale\0a\0b\0c\0',
      { objectType: 'sale', attributes: ['a', 'b', 'c'] },
    ]);
    await expect(evaluate((stub) => stub.createCompositeKey('sale', ['']))).rejects.toMatchObject(
      rejected(/not empty/),
    );
  });

  test('are found by whole leading parts, and never by a simple range', async () => {
    const { evaluate } = await withKeys([...keys, 'plain']);
    const found = await evaluate(async (stub) => [
      await keysOf(stub.getStateByPartialCompositeKey('sale', ['pia'])),
      await keysOf(stub.getStateByPartialCompositeKeyWithPagination('sale', [], 1, keys[2])),
      await keysOf(stub.getStateByRange('', '')),
    ]);
    expect(found).toEqual([keys.slice(0, 2), keys.slice(2), ['plain']]);
    await expect(evaluate((stub) => stub.getStateByRange(keys[0], ''))).rejects.toMatchObject(
      rejected(/composite key/),
    );
  });
});
