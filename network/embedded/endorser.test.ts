import { Context, Contract, Transaction } from '../../chaincode/runtime/contract-api';
import { byChannel } from '../../protocol/channels';
import {
  call,
  gate,
  read,
  rejected,
  useScriptedLedgers,
  write,
} from '../../test/support/scripted-ledger';

const { open } = useScriptedLedgers();

describe('a call to another channel', () => {
  test('reads there under the same transaction, and its writes and event are dropped', async () => {
    const { put, submit, get, ledger } = await open();
    await put({ fee: '5' }, 'admin');
    const { result, transaction, block } = await submit(async (stub) => {
      const { status, payload } = await call(stub, 'admin', async (callee) => {
        await write(callee, 'fee', '0');
        callee.setEvent('dropped', Buffer.from('x'));
        return [await read(callee, 'fee'), callee.getChannelID(), callee.getTxID()];
      });
      return [status, JSON.parse(String(payload))];
    });
    expect(JSON.parse(result)).toEqual([200, ['5', 'admin', transaction]]);
    expect([await get('fee', 'admin'), await get('fee')]).toEqual(['5', '']);
    expect((await ledger.block('trades', block))?.transactions[0]?.event).toBeUndefined();
  });

  test('is not validated at commit', async () => {
    const { put, submit, get } = await open();
    await put({ fee: '5' }, 'admin');
    const [hasRead, hasChanged] = [gate(), gate()];
    const stale = submit(async (stub) => {
      const { payload } = await call(stub, 'admin', (callee) => read(callee, 'fee'));
      hasRead.open();
      await hasChanged.opened;
      await write(stub, 'charged', JSON.parse(String(payload)));
    });
    await hasRead.opened;
    await put({ fee: '9' }, 'admin');
    hasChanged.open();
    await stale;
    expect(await get('charged')).toBe('5');
  });

  test("resolves the callee's error as status 500", async () => {
    const { evaluate } = await open();
    const response = await evaluate((stub) =>
      call(stub, 'admin', () => Promise.reject(new Error('no'))),
    );
    expect(response).toMatchObject({ status: 500, message: 'no' });
  });

  test('throws if no such chaincode is on that channel', async () => {
    const { evaluate } = await open();
    await expect(
      evaluate((stub) => stub.invokeChaincode('admin', ['Run'], '')),
    ).rejects.toMatchObject(rejected(/no chaincode admin on channel trades/));
  });

  test('fails if it closes a cycle, within a transaction or across several', async () => {
    const { evaluate } = await open();
    const response = await evaluate((stub) =>
      call(stub, 'photos', (callee) => call(callee, 'trades', () => 0)),
    );
    expect(response).toMatchObject({
      status: 500,
      message: expect.stringContaining('photos -> trades -> photos'),
    });

    await evaluate((stub) => call(stub, 'admin', () => 0), 'photos');
    await expect(evaluate((stub) => call(stub, 'trades', () => 0), 'admin')).rejects.toMatchObject(
      rejected(/cycle.*admin -> trades -> photos -> admin/),
    );
    await expect(evaluate((stub) => call(stub, 'trades', () => 0))).rejects.toMatchObject(
      rejected(/cycle/),
    );
  });
});

describe('calling a contract', () => {
  const steps: string[] = [];

  class Hooked extends Contract {
    constructor() {
      super('Hooked');
    }
    override createContext() {
      steps.push('context');
      return new Context();
    }
    override async beforeTransaction() {
      steps.push('before');
    }
    override async aroundTransaction(...args: Parameters<Contract['aroundTransaction']>) {
      steps.push('around');
      return super.aroundTransaction(...args);
    }
    override async afterTransaction(_ctx: Context, result: unknown) {
      steps.push(`after ${result}`);
    }
    @Transaction()
    async Echo(_ctx: Context, text: string) {
      return text;
    }
    @Transaction()
    async Structured() {
      return { not: 'a string' };
    }
  }

  class Undecorated extends Contract {
    constructor() {
      super('Undecorated');
    }
    async Helper(_ctx: Context, text: string) {
      return text;
    }
  }

  const contracts = { ...byChannel(() => Hooked), admin: Undecorated };

  test("runs its hooks in the shim's order", async () => {
    const { ledger } = await open({ contracts });
    steps.length = 0;
    expect(await ledger.evaluate('trades', 'Hooked:Echo', ['hi'])).toBe('hi');
    expect(steps).toEqual(['context', 'before', 'around', 'after hi']);
  });

  test('passes arguments as UTF-8', async () => {
    const { ledger } = await open({ contracts });
    await ledger.evaluate('trades', 'Echo', ['a\0é\ud800']);
    expect(steps.at(-1)).toBe('after a\0é\ufffd');
  });

  test('reaches the methods of a contract with no decorators', async () => {
    const { ledger } = await open({ contracts });
    expect(await ledger.evaluate('admin', 'Helper', ['hi'])).toBe('hi');
  });

  test.each([
    ['trades', 'Echo', [], /Expected 1 parameters, but 0/],
    ['trades', 'Echo', ['a', 'b'], /Expected 1 parameters, but 2/],
    ['admin', 'Helper', [], /Expected 1 parameters, but 0/],
    ['trades', 'Missing', [], /does not exist: Missing/],
    ['admin', 'constructor', [], /does not exist/],
    ['trades', 'Structured', [], /return a JSON string/],
  ] as const)('rejects %s.%s(%j)', async (channel, name, args, message) => {
    const { ledger } = await open({ contracts });
    await expect(ledger.submit(channel, name, args)).rejects.toMatchObject(rejected(message));
  });
});
