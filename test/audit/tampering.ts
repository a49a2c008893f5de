import { audit, type Finding, type Source } from '../../operator/audit';
import type { Channel } from '../../protocol/channels';
import { orderFor } from '../conformance/market';
import { sound } from '../support/audited';
import { COINS, type History, type Where, withForgedSignature } from './history';

export interface Editable {
  argument: string;
  result: string;
  writes: Map<string, string | undefined>;
}

/** A copy of a ledger, in the hands of somebody who can change any byte of it. */
export interface Forger {
  setState(channel: Channel, key: string, json: string | undefined): void;
  edit(channel: Channel, at: Where, change: (transaction: Editable) => void): void;
  markInvalid(channel: Channel, at: Where): void;
  removeBlock(channel: Channel, block: number): void;
  /** Gives the blocks the hashes that they should have: their own only, or the chain's too. */
  rehash(channel: Channel, reach: 'block' | 'chain'): void;
  source(): Source | Promise<Source>;
}

type Row = [name: string, tamper: (forger: Forger, history: History) => Partial<Finding>];

const wallet = ({ name }: { name: string }) => `wallet|${name}`;
const firstVersion = ({ asset }: History) => `asset|${asset.id}|${'1'.padStart(16, '0')}`;
const receipt = ({ sale }: History) => `receipt|${sale.value.receipt.id}`;
const signatureOf = (request: string) => request.split('.')[2];

function replaceAll(transaction: Editable, from: string, to: string): void {
  transaction.argument = transaction.argument.replaceAll(from, to);
  transaction.result = transaction.result.replaceAll(from, to);
  for (const [key, json] of transaction.writes)
    transaction.writes.set(key, json?.replaceAll(from, to));
}

function forge(forger: Forger, channel: Channel, at: Where, change: (tx: Editable) => void) {
  forger.edit(channel, at, change);
  forger.rehash(channel, 'chain');
  return { channel, ...at };
}

const ROWS: Row[] = [
  [
    'a changed state value',
    (forger, { cal }) => {
      forger.setState('trades', wallet(cal), '{"coins":9000}');
      const key = wallet(cal);
      return { check: 'state', channel: 'trades', key, field: 'coins', expected: 370, found: 9000 };
    },
  ],
  [
    'a deleted state key',
    (forger, history) => {
      forger.setState('trades', receipt(history), undefined);
      return { check: 'state', ...history.sale.at, key: receipt(history), found: null };
    },
  ],
  [
    'an added state key',
    (forger) => {
      forger.setState('trades', 'wallet|admin', '{"coins":5}');
      return { check: 'state', key: 'wallet|admin', expected: null, found: { coins: 5 } };
    },
  ],
  [
    'a changed transaction',
    (forger, { published: { at } }) => {
      forger.edit('photos', at, (tx) => replaceAll(tx, 'In Rome', 'In Oslo'));
      return { check: 'chain', channel: 'photos', block: at.block };
    },
  ],
  [
    "a changed answer, with only its own block's hash recomputed",
    (forger, { credit }) => {
      // Spaces change nothing that a replay looks at, which leaves this to the chain alone.
      forger.edit('trades', credit, (tx) => void (tx.result += ' '));
      forger.rehash('trades', 'block');
      return { check: 'chain', channel: 'trades', block: credit.block + 1 };
    },
  ],
  [
    'a removed block',
    (forger, { sale: { at } }) => {
      forger.removeBlock('trades', at.block);
      return { check: 'chain', channel: 'trades', block: at.block, found: at.block + 1 };
    },
  ],
  [
    'a forged signature',
    (forger, { sale: { at, request }, cal }) => ({
      ...forge(forger, 'trades', at, (tx) =>
        replaceAll(tx, signatureOf(request), signatureOf(withForgedSignature(request))),
      ),
      check: 'signature',
      item: 1,
      account: cal.name,
      problem: expect.stringContaining('signature does not hold'),
    }),
  ],
  [
    "an order signed by a key that was never the account's",
    (forger, { market, sale: { at }, stranger, asset }) => {
      const forged = market.sign(stranger, 'order.place', orderFor(asset, 'commercial'));
      return {
        ...forge(forger, 'trades', at, (tx) => void (tx.argument = JSON.stringify([forged]))),
        check: 'signature',
        key: `key|${stranger.name}|${stranger.key.id}`,
      };
    },
  ],
  [
    'an order charged at another price than was signed',
    (forger, { sale: { at }, cal }) => ({
      ...forge(forger, 'trades', at, (tx) => replaceAll(tx, '"coins":470', '"coins":200')),
      check: 'replay',
      key: wallet(cal),
      field: 'coins',
      expected: 470,
      found: 200,
    }),
  ],
  [
    'an order answered with another receipt',
    (forger, { sale: { at, value }, refunded, cal }) => ({
      ...forge(forger, 'trades', at, (tx) => {
        tx.result = tx.result.replace(value.receipt.id, refunded.value.receipt.id);
      }),
      check: 'replay',
      account: cal.name,
      field: 'value.receipt',
    }),
  ],
  [
    'an order signed at another price than was offered',
    (forger, { market, sale: { at }, desk, asset }) => {
      const cheap = market.sign(desk, 'order.place', orderFor(asset, 'commercial', { price: 1 }));
      return {
        ...forge(forger, 'trades', at, (tx) => void (tx.argument = JSON.stringify([cheap]))),
        check: 'replay',
        expected: expect.objectContaining({
          refusal: expect.objectContaining({ code: 'price_changed' }),
        }),
      };
    },
  ],
  [
    'coins from nowhere',
    (forger, { sale: { at }, eve }) => ({
      ...forge(forger, 'trades', at, (tx) => void tx.writes.set(wallet(eve), '{"coins":1000}')),
      check: 'replay',
      key: wallet(eve),
      expected: null,
      found: { coins: 1000 },
    }),
  ],
  [
    'a purchase that is not paid for',
    (forger, { sale: { at }, cal }) => ({
      ...forge(forger, 'trades', at, (tx) => void tx.writes.delete(wallet(cal))),
      check: 'replay',
      key: wallet(cal),
      expected: { coins: 470 },
      found: null,
    }),
  ],
  [
    'a negative balance',
    (forger, { sale: { at }, cal }) => ({
      ...forge(forger, 'trades', at, (tx) => void tx.writes.set(wallet(cal), '{"coins":-1}')),
      check: 'money',
      key: wallet(cal),
      found: -1,
    }),
  ],
  [
    "a wallet in an inbox entry's short form",
    (forger, { sale: { at }, cal }) => ({
      ...forge(forger, 'trades', at, (tx) => void tx.writes.set(wallet(cal), '[470]')),
      check: 'money',
      key: wallet(cal),
    }),
  ],
  [
    'a credit with no mint',
    (forger, { credit }) => ({
      ...forge(forger, 'trades', credit, (tx) => {
        replaceAll(tx, '"through":1', '"through":4');
        replaceAll(tx, '"credited":1', '"credited":4');
        tx.writes.set('credited', '4');
      }),
      check: 'replay',
      problem: expect.stringMatching(/names a mint.* does not have/),
    }),
  ],
  [
    'a credit of more than was minted',
    (forger, { credit, cal }) => ({
      ...forge(forger, 'trades', credit, (tx) => void tx.writes.set(wallet(cal), '{"coins":5000}')),
      check: 'replay',
      key: wallet(cal),
      expected: 500,
      found: 5000,
    }),
  ],
  [
    'a caption rewritten where it was published',
    (forger, history) => ({
      ...forge(forger, 'photos', history.published.at, (tx) => replaceAll(tx, 'Rome', 'Oslo')),
      check: 'replay',
      key: firstVersion(history),
      field: 'caption',
      expected: 'In Rome',
      found: 'In Oslo',
    }),
  ],
  [
    'a caption rewritten by a later transaction',
    (forger, history) => ({
      ...forge(forger, 'photos', history.correction.at, (tx) => {
        tx.writes.set(firstVersion(history), JSON.stringify({ ...history.asset, caption: 'Oslo' }));
      }),
      check: 'rewrite',
      key: firstVersion(history),
      field: 'caption',
    }),
  ],
  [
    'a valid transaction marked as invalid',
    (forger, { credit }) => {
      forger.markInvalid('trades', credit);
      forger.rehash('trades', 'chain');
      return { check: 'replay', channel: 'trades', block: credit.block + 1 };
    },
  ],
];

/** What an audit must see on any ledger. `copy` gives a fresh one for each test. */
export function tamperingTests(getHistory: () => History, copy: () => Forger): void {
  test('a copy that was decoded, encoded and hashed again is sound', async () => {
    const forger = copy();
    forge(forger, 'trades', getHistory().sale.at, () => undefined);

    expect(sound(await audit(await forger.source()))).toMatchObject({
      network: getHistory().market.genesis.network,
      counts: { accounts: 5, assets: 2, versions: 4, mints: 3, receipts: 2, payouts: 2 },
      coins: COINS,
      staleReads: { count: 0 },
    });
  });

  test.each(ROWS)('it finds %s', async (_name, tamper) => {
    const forger = copy();
    const finding = tamper(forger, getHistory());

    expect(await audit(await forger.source())).toMatchObject({ ok: false, finding });
  });

  test('of two forgeries it names the first', async () => {
    const forger = copy();
    const { credit, sale, eve } = getHistory();
    for (const at of [sale.at, credit]) {
      forge(forger, 'trades', at, (tx) => void tx.writes.set(wallet(eve), '{"coins":1}'));
    }
    expect(await audit(await forger.source())).toMatchObject({ finding: credit });
  });

  test('a harmless rewrite of the chain shows only against an earlier report', async () => {
    const against = sound(await audit(await copy().source()));
    const forger = copy();
    forge(forger, 'trades', getHistory().credit, (tx) => void (tx.result += ' '));

    sound(await audit(await copy().source(), { against }));
    sound(await audit(await forger.source()));
    expect(await audit(await forger.source(), { against })).toMatchObject({
      finding: { check: 'history', channel: 'trades', expected: against.channels.trades.hash },
    });
  });
}
