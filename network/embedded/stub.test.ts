import { X509Certificate } from 'node:crypto';
import { MIB } from '../../protocol/limits';
import {
  call,
  gate,
  keysOf,
  read,
  rejected,
  type Script,
  scripted,
  type Stub,
  useScriptedLedgers,
  write,
} from '../../test/support/scripted-ledger';
import { EMBEDDED_MSP_ID } from '.';

const { open } = useScriptedLedgers();

describe('state', () => {
  test('a transaction does not read its own writes', async () => {
    const { put, submit, get } = await open();
    await put({ a: 'old' });
    const { result } = await submit(async (stub) => {
      await write(stub, 'a', 'new');
      await write(stub, 'b');
      return [
        await read(stub, 'a'),
        await read(stub, 'b'),
        await keysOf(stub.getStateByRange('', '')),
      ];
    });
    expect(JSON.parse(result)).toEqual(['old', '', ['a']]);
    expect(await get('a')).toBe('new');
  });

  test('an empty value deletes, and the last write to a key wins', async () => {
    const { put, submit, evaluate } = await open();
    await put({ a: '1', b: '1', c: '1' });
    await submit(async (stub) => {
      await write(stub, 'a', '');
      await stub.deleteState('b');
      await stub.deleteState('c');
      await write(stub, 'c');
    });
    expect(await evaluate((stub) => keysOf(stub.getStateByRange('', '')))).toEqual(['c']);
  });

  test('an evaluation, or a transaction that throws, writes nothing', async () => {
    const { evaluate, submit, get, ledger } = await open();
    await evaluate((stub) => write(stub, 'a'));
    const failing = submit(async (stub) => {
      await write(stub, 'a');
      throw new Error('no thanks');
    });
    await expect(failing).rejects.toMatchObject(rejected(/^no thanks$/));
    expect(await get('a')).toBe('');
    expect(await ledger.block('trades', 1)).toBeUndefined();
  });

  test('values are bytes, copied when written, and each channel has its own', async () => {
    const { submit, evaluate, get } = await open();
    await submit(async (stub) => {
      const value = Uint8Array.of(0, 255, 0);
      await stub.putState('a\0b', value);
      value.fill(7);
    });
    expect(await evaluate(async (stub) => [...(await stub.getState('a\0b'))])).toEqual([0, 255, 0]);
    expect([await get('a'), await get('a\0b', 'photos')]).toEqual(['', '']);
  });

  test.each(['', '_design', 'a\ud800'])('the key %j is refused', async (key) => {
    const { put, get } = await open();
    await expect(put({ [key]: 'x' })).rejects.toMatchObject(rejected(/Invalid key/));
    await expect(get(key)).rejects.toMatchObject(rejected(/Invalid key/));
  });

  test('a stub is dead once its transaction has ended', async () => {
    const { submit } = await open();
    let kept!: Stub;
    await submit((stub) => void (kept = stub));
    await expect(write(kept, 'late')).rejects.toThrow(/has ended/);
  });

  test('what is not implemented says so', async () => {
    const { evaluate } = await open();
    await expect(evaluate((stub) => stub.getHistoryForKey('a'))).rejects.toMatchObject(
      rejected(/stub.getHistoryForKey is not supported/),
    );
  });
});

describe('bulk calls', () => {
  const keys = (count: number) => Array.from({ length: count }, (_, index) => `k${index}`);

  test('read, write and delete', async () => {
    const { put, submit, evaluate } = await open();
    await put({ a: '1' });
    await submit((stub, { host }) =>
      host.bulkCalls!(stub)!.putStates([
        ['a', Buffer.alloc(0)],
        ['b', Buffer.from('2')],
      ]),
    );
    const values = await evaluate(async (stub, { host }) =>
      (await host.bulkCalls!(stub)!.getStates(['b', 'a', 'b'])).map(String),
    );
    expect(values).toEqual(['2', '', '2']);
  });

  test('take 1,000 keys and no more', async () => {
    const { evaluate } = await open();
    const readMany = (count: number) =>
      evaluate((stub, { host }) => host.bulkCalls!(stub)!.getStates(keys(count)));
    expect(await readMany(1000)).toHaveLength(1000);
    await expect(readMany(1001)).rejects.toMatchObject(rejected(/at most 1000 keys/));
  });

  test('can be turned off', async () => {
    const { evaluate } = await open({ bulk: false });
    expect(await evaluate((stub, { host }) => host.bulkCalls?.(stub))).toBeNull();
  });
});

describe('the 4 MiB message limit', () => {
  const large = 'x'.repeat(3 * MIB);
  const tooLarge = 'x'.repeat(4 * MIB + 1);
  const cases: [string, Script][] = [
    ['a write', (stub) => write(stub, 'c', tooLarge)],
    ['a bulk read', (stub, { host }) => host.bulkCalls!(stub)!.getStates(['a', 'b'])],
    ['a range', (stub) => keysOf(stub.getStateByRange('', ''), 1)],
    ['a page', (stub) => stub.getStateByRangeWithPagination('', '', 2)],
    ['a result', () => tooLarge],
    ['an event', (stub) => stub.setEvent('e', Buffer.from(tooLarge))],
    ['a call', (stub) => stub.invokeChaincode('admin', ['Run', tooLarge], 'admin')],
    ["a callee's result", (stub) => call(stub, 'admin', () => tooLarge)],
    ['a write whose error is caught', (stub) => write(stub, 'c', tooLarge).catch(() => 'fine')],
  ];

  test.each(cases)('fails %s', async (_name, script) => {
    const { put, evaluate } = await open();
    await put({ a: large, b: large });
    await expect(evaluate(script)).rejects.toMatchObject(rejected(/4 MiB/));
  });

  test('counts arguments twice, as they are sent twice', async () => {
    const { ledger } = await open();
    await expect(ledger.submit('trades', 'Run', [large])).rejects.toMatchObject(rejected(/4 MiB/));
  });
});

describe('the execute timeout', () => {
  test('ends a chaincode that hangs, and frees its channel', async () => {
    const { submit, put, get } = await open({ executeTimeoutMs: 500 });
    const hung = submit(() => gate().opened);
    const behindIt = put({ a: '1' });
    await expect(hung).rejects.toMatchObject(rejected(/timed out after 500 ms/));
    await behindIt;
    expect(await get('a')).toBe('1');
  });

  test('ends a chaincode that reads for ever', async () => {
    const { evaluate } = await open({ executeTimeoutMs: 50 });
    const spinning = evaluate(async (stub) => {
      for (;;) await stub.getState('a');
    });
    await expect(spinning).rejects.toMatchObject(rejected(/timed out/));
  });
});

describe('the proposal', () => {
  test('gives the contract its id, channel and time', async () => {
    const { submit } = await open();
    const before = Date.now();
    const { result, transaction } = await submit(
      (stub) => [stub.getTxID(), stub.getChannelID(), stub.getDateTimestamp().getTime()],
      'photos',
    );
    const [id, channel, timeMs] = JSON.parse(result);
    expect([id, channel]).toEqual([transaction, 'photos']);
    expect(id).toMatch(/^[0-9a-f]{64}$/);
    expect(timeMs).toBeGreaterThanOrEqual(before);
    expect(timeMs).toBeLessThanOrEqual(Date.now());
  });

  test("carries a client's certificate, or the operator's", async () => {
    const { ledger } = await open();
    const whoAmI = scripted((_stub, { ctx, host }) => [
      host.operatorMspId,
      ctx.clientIdentity.getMSPID(),
      new X509Certificate(ctx.clientIdentity.getIDBytes()).subject.match(/OU=\w+/g),
    ]);
    for (const [caller, unit] of [
      [ledger, 'OU=client'],
      [ledger.asOperator(), 'OU=admin'],
    ] as const) {
      const answer = JSON.parse(await caller.evaluate('admin', 'Run', whoAmI));
      expect(answer).toEqual([EMBEDDED_MSP_ID, EMBEDDED_MSP_ID, [unit]]);
    }
  });
});
