import { once } from 'node:events';
import { DEFAULT_CHANNEL_NAMES } from '../../../protocol/channels';
import { LedgerError, type LedgerEvent } from '../../ledger';
import { FabricLedger } from './fabric-ledger';
import { Disagreement, type PeerLink, type Target } from './peer-link';

const down = () => new LedgerError('unavailable', 'down');

/** A peer at a height that the test sets. It answers every query with its name and height. */
class FakePeer implements PeerLink {
  at = 5;
  isDown = false;
  heightCalls = 0;
  code = 0;
  stream: LedgerEvent[] = [];
  order = jest.fn(async () => undefined);

  constructor(readonly name: string) {}

  height: PeerLink['height'] = async () => {
    this.heightCalls++;
    return this.answer(this.at);
  };
  async evaluate() {
    return this.answer(`${this.name}@${this.at}`);
  }
  async endorse() {
    return this.answer({
      transaction: 'tx',
      result: this.name,
      order: this.order,
      payload: jest.fn(),
    });
  }
  async verdict() {
    return this.answer({ block: this.at - 1, code: this.code });
  }
  async *events(_: Target, block: number, signal: AbortSignal) {
    yield* this.stream.filter((event) => event.block >= block);
    if (!this.isDown && !signal.aborted) await once(signal, 'abort');
    throw down();
  }
  reconsider() {}
  close() {}

  private answer<T>(value: T): T {
    if (this.isDown) throw down();
    return value;
  }
}

let a: FakePeer, b: FakePeer, c: FakePeer, ledger: FabricLedger;
const read = () => ledger.evaluate('clients', 'Read', []);
const write = () => ledger.submit('clients', 'Apply', []);

beforeEach(() => {
  [a, b, c] = [new FakePeer('a'), new FakePeer('b'), new FakePeer('c')];
  const names = DEFAULT_CHANNEL_NAMES;
  ledger = new FabricLedger({ links: [a, b, c], preferred: 0, names, commitMs: 500 });
});
afterEach(() => ledger.close());

test('a peer that takes over first reaches what was committed through the last', async () => {
  await read();
  a.at = 8;
  await write();
  a.isDown = true;
  b.height = async () => ++b.at;

  expect(await read()).toBe('b@8');
});

test('it must also reach it on the channels that the chaincode reads', async () => {
  await read();
  a.at = 8;
  await write();
  a.isDown = true;
  c.at = 8;
  b.height = async (channel) => (channel === 'clients' ? 5 : 8);

  expect(await ledger.evaluate('trades', 'Read', [])).toBe('c@8');
});

test('rather than go back in time, a read fails', async () => {
  a.at = 8;
  await read();
  a.isDown = true;

  await expect(read()).rejects.toMatchObject({ failure: 'unavailable' });
});

test('a refusal is not tried on another peer', async () => {
  a.evaluate = () => Promise.reject(new LedgerError('rejected', 'no such table'));
  await expect(read()).rejects.toMatchObject({ failure: 'rejected', message: 'no such table' });
});

test('endorsers that disagree are asked again through the same peer', async () => {
  jest.spyOn(a, 'endorse').mockRejectedValueOnce(new Disagreement('one is behind'));
  expect((await write()).result).toBe('a');
});

test.each([
  [11, 'conflict'],
  [12, 'conflict'],
  [10, 'rejected'],
  [9, 'unknown'],
])('validation code %i is a failure of kind %s', async (code, failure) => {
  a.code = code;
  await expect(write()).rejects.toMatchObject({ failure });
});

test('when a peer dies while ordering, the next sends the same transaction', async () => {
  a.order.mockImplementation(async () => {
    a.isDown = true;
    throw new LedgerError('unknown', 'connection lost');
  });

  expect(await write()).toEqual({ result: 'a', transaction: 'tx', block: 4 });
  expect(a.order).toHaveBeenLastCalledWith(b);
  expect(b.order).not.toHaveBeenCalled();
});

describe('with time to wait for a commit', () => {
  beforeEach(async () => {
    await ledger.close();
    const names = DEFAULT_CHANNEL_NAMES;
    ledger = new FabricLedger({ links: [a, b, c], preferred: 0, names, commitMs: 600_000 });
  });

  test('a peer that freezes before its verdict is left for one that has it', async () => {
    a.verdict = () => {
      a.height = () => Promise.reject(down());
      return new Promise(() => undefined);
    };
    expect(await write()).toEqual({ result: 'a', transaction: 'tx', block: 4 });
  });

  test('a peer that gets no blocks is left for one that does', async () => {
    await read();
    a.verdict = () => new Promise(() => undefined);
    b.verdict = a.verdict;
    c.at = 6;

    expect(await write()).toEqual({ result: 'a', transaction: 'tx', block: 5 });
    expect(await read()).toBe('c@6');
  });

  test('a transaction that no orderer took is offered again until one does', async () => {
    const noLeader = new LedgerError('unknown', 'no Raft leader');
    const ordered = new Promise<void>((take) => {
      a.order.mockRejectedValueOnce(noLeader).mockRejectedValueOnce(noLeader);
      a.order.mockImplementation(async () => void take());
    });
    a.verdict = () => ordered.then(() => ({ block: 4, code: 0 }));

    expect(await write()).toMatchObject({ transaction: 'tx' });
    expect(a.order).toHaveBeenCalledTimes(3);
  });
});

test('a transaction that was taken is sent again when the channel cuts no block', async () => {
  await ledger.close();
  const names = DEFAULT_CHANNEL_NAMES;
  ledger = new FabricLedger({ links: [a], preferred: 0, names, commitMs: 3000 });
  const again = new Promise<void>((take) => {
    a.order.mockResolvedValueOnce(undefined).mockImplementation(async () => void take());
  });
  a.verdict = () => again.then(() => ({ block: 4, code: 0 }));

  expect(await write()).toMatchObject({ transaction: 'tx' });
  expect(a.order).toHaveBeenCalledTimes(2);
});

test('once it is ordered, losing every peer is an unknown outcome', async () => {
  a.order.mockImplementation(async () => {
    for (const peer of [a, b, c]) peer.isDown = true;
  });
  await expect(write()).rejects.toMatchObject({ failure: 'unknown' });
});

test('catching up waits for what another peer has, and callers share the cost', async () => {
  await read();
  c.at = 8;
  a.height = async () => ++a.at;
  const callsBefore = c.heightCalls;

  await Promise.all(Array.from({ length: 50 }, () => ledger.catchUp('clients')));

  expect(await read()).toBe('a@8');
  expect(c.heightCalls - callsBefore).toBe(1);
});

test('a caller does not join a survey that began before it called', async () => {
  await read();
  let release = () => {};
  const asked = new Promise<void>((isAsked) => {
    jest.spyOn(c, 'height').mockImplementationOnce(() => {
      isAsked();
      return new Promise((answer) => (release = () => answer(5)));
    });
  });
  const early = ledger.catchUp('clients');
  await asked;
  b.at = 6;
  const late = ledger.catchUp('clients');
  release();
  await Promise.all([early, late]);

  expect(await read()).toBe('b@6');
});

test('a peer that never answers is not asked over and over', async () => {
  const height = jest.spyOn(c, 'height').mockReturnValue(new Promise(() => undefined));
  for (let round = 0; round < 20; round++) await ledger.catchUp('clients');
  expect(height).toHaveBeenCalledTimes(2);
});

test('a stream resumes in the middle of a block on the next peer', async () => {
  const event = (block: number, transaction: string) => ({
    block,
    transaction,
    name: 'facts',
    payload: '',
  });
  b.stream = [event(1, 'p'), event(2, 'q'), event(2, 'r'), event(2, 's'), event(4, 't')];
  a.stream = b.stream.slice(0, 3);
  a.isDown = true;

  const seen: string[] = [];
  const stop = new AbortController();
  const from = { block: 1, transaction: 'p' };
  for await (const { transaction } of ledger.events('clients', from, stop.signal)) {
    seen.push(transaction);
    if (transaction === 't') stop.abort();
  }

  expect(seen).toEqual(['q', 'r', 's', 't']);
});
